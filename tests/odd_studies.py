"""Studies at the edges of what a page is laid out for: each plan, its trials, and words of the true answer."""

from tests.studies import plan, table

CASES = 30  # enough to be resampled


def _field(size, name="m{}".format, ok=lambda at: 16 + at % 15, ms=lambda at: 150 + at * 137 % 1000):
    """`ok` is how many cases each passes, and `ms` its least latency."""
    return table(
        **{
            name(at): {
                "ok": [int(case < ok(at)) for case in range(CASES)],
                "ms": [ms(at) + case for case in range(CASES)],
                "half": [f"half {case % 2}" for case in range(CASES)],
            }
            for at in range(size)
        }
    )


def long_name(start):
    return f"{start}-{'abcdefghij' * 20}"[:200]


def _long_names():
    ok, ms = long_name("ok"), long_name("ms")
    document = plan(
        task=long_name("task"),
        version=long_name("v"),
        metrics={
            ok: {"column": "ok", "better": "higher", "min": 0.6},
            ms: {"column": "ms", "better": "lower", "max": 1000},
        },
        weights={ok: 0.5, ms: 0.5},
        scenarios={long_name("quality"): {ok: 1}},
        incumbent=_differing_late(3),
        slices=["half"],
    )
    return document, _field(6, _differing_late).replace("\nc0", f"\n{long_name('case')[:197]}")


def _differing_late(at):
    return f"{long_name('model')[:99]}{at}{long_name('model')[100:]}"


_USUAL = {"scenarios": {"quality": {"ok": 1}}, "slices": ["half"]}
_ONE_METRIC = plan(metrics={"ok": {"better": "higher", "min": 0.55}}, weights={"ok": 1}, slices=["half"])
ODD = {
    "nobody eligible": (plan(**_USUAL), _field(3, ms=lambda at: 2000 + at), "Nobody qualifies."),
    "one candidate": (plan(**_USUAL), _field(1), "Choose m0."),
    "all tied": (plan(**_USUAL), _field(9, ok=lambda _: 24, ms=lambda _: 200), "between m0, m1, m2, m3 and 5 more."),
    "one metric": (_ONE_METRIC, _field(4), "m3 is the first choice."),
    "500 candidates": (plan(**_USUAL), _field(500), "m314"),
    "200-character names": (*_long_names(), "favour switching to"),
}


# With those whose figures are odd, and whose layout is not.
_NO_LIMITS = {"ok": {"better": "higher"}, "ms": {"better": "lower", "pareto": False}}
_HEADER = "candidate,case,ok,ms\n"
EVERY_ODD = ODD | {
    "nothing measured": (plan(), _HEADER + "m0,x,,\nm1,x,,\n", "Nobody qualifies."),
    "no gates": (plan(metrics=_NO_LIMITS, weights={"ok": 1}), _HEADER + "m0,x,0,\nm1,x,1,\n", "Choose m1."),
    "all at zero": (plan(answers={"zero": "real"}), _HEADER + "m0,x,1,0\nm1,x,1,0\n", "They tie."),
    "extreme figures": (plan(), _HEADER + "m0,x,1,1e-300\nm1,x,1,5\nm2,x,1,1e300\n", "Choose m0."),
}
