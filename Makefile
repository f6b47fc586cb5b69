PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
ON_ALL_CORES := --numprocesses auto --maxprocesses 4 --dist loadfile
WITHOUT_A_SERVER := --ignore tests/browser --ignore tests/walk

.PHONY: run test test-slow test-browser test-walk-through test-strict test-gate lint check-install check-shared check-limits check-sessions check-provider fuzz lock examples schemas simulate simulate-canary bench

run: $(INSTALLED)
	$(BIN)/scorecard ui $(ARGS)

# One process for each core, so each gets one thread. Properties get a quarter of their examples; test-strict has all.
test: $(INSTALLED)
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest $(ON_ALL_CORES) $(WITHOUT_A_SERVER) --hypothesis-profile quick -m "not slow" $(ARGS)

# The tests that need other processes, large input or a simulation.
test-slow: $(INSTALLED)
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest $(ON_ALL_CORES) $(WITHOUT_A_SERVER) -m slow $(ARGS)

# In one process: the server and the browser take the other cores.
test-browser: $(INSTALLED)
	$(BIN)/python -m pytest tests/browser $(ARGS)

test-walk-through: $(INSTALLED)
	$(BIN)/python -m pytest tests/walk

# All but the pages and the exports again, with asserts compiled out and every warning an error.
test-strict: $(INSTALLED)
	OPENBLAS_NUM_THREADS=1 PYTHONOPTIMIZE=1 PYTHONWARNINGS=error $(BIN)/python -O -W error -m pytest $(ON_ALL_CORES) -W error \
		-W "ignore:assertions not in test modules:pytest.PytestConfigWarning" \
		$(WITHOUT_A_SERVER) --ignore tests/dashboard --ignore tests/exports -m "not slow"

# About 20 minutes: the final gate's state machine, on many more sequences than the tests give it.
test-gate: $(INSTALLED)
	$(BIN)/python -m pytest --hypothesis-profile long tests/governance/review/test_final_gate.py

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# A wheel, and the last commit by its git address, each in a new environment outside the checkout.
check-install: $(INSTALLED)
	$(BIN)/python -m pytest tests/install/check_install.py

# Ordinary inputs that invite a wrong figure, scripts that try the gates, and six real studies against their known results. They are outside data.
check-shared: $(INSTALLED)
ifeq ($(wildcard ../shared),)
	@echo "Skipped: there is no ../shared."
else
	$(BIN)/python ../shared/tools/check_traps.py ../shared/traps --command $(BIN)/scorecard
	$(BIN)/python ../shared/tools/check_studies.py ../shared/cases ../shared/data --command $(BIN)/scorecard
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 tests/traps/check_governance.py
endif

# About 10 minutes, on Linux: input past each limit, in a process that may hold 2 GB.
check-limits: $(INSTALLED)
	$(BIN)/python -m pytest tests/limits/check_limits.py $(ARGS)

# Ten minutes of CPU time for each reader. ARGS="csv excel --minutes 2" chooses.
fuzz: $(INSTALLED)
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m fuzz $(ARGS)

# About 5 minutes: five rounds of four browser sessions at once, and the server's memory once they have left.
check-sessions: $(INSTALLED)
	$(BIN)/python -m pytest tests/browser/check_sessions.py

# Sign-in against a real OpenID Connect provider on loopback. It needs Debian's glewlwyd.
check-provider: $(INSTALLED)
	$(BIN)/python -m pytest tests/browser/check_real_provider.py

# About 90 minutes. It runs one process for each core, so each gets one thread.
simulate: $(INSTALLED)
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m benchmarks.simulation
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m benchmarks.judges
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m benchmarks.win_rates
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m benchmarks.sizes
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m benchmarks.rounds
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m benchmarks.builds

simulate-canary: $(INSTALLED)
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m benchmarks.canary

# About 15 minutes, on a machine that does nothing else. ARGS chooses among the five.
bench: $(INSTALLED)
	missed=0; for each in $(or $(ARGS),evaluating reading pages reopening resampling); do $(BIN)/python -m benchmarks.$$each || missed=1; done; exit $$missed

# Needs uv. The lock names no index, so it works with any mirror.
lock:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --generate-hashes \
		--no-header --quiet --output-file requirements-dev.txt

examples:
	$(PYTHON) scripts/make_ticket_triage.py fixtures/ticket-triage
	$(PYTHON) scripts/make_long_answers.py fixtures/long-answers

schemas: $(INSTALLED)
	for file in schemas/*.schema.json; do $(BIN)/scorecard schema $$(basename $$file .schema.json) > $$file; done

$(INSTALLED): pyproject.toml requirements-dev.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-deps --require-hashes --requirement requirements-dev.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@
