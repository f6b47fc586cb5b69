"""A study whose plan does not yet say what decides, and one with a figure that has no direction."""

from tests import studies

TABLE = "candidate,case,faithful,zephyr,cost_usd\n" + "".join(
    f"{name},c{case},{score},{tone + case % 2},{cost}\n"
    for name, score, tone, cost in (("maple", 0.9, 3, 0.02), ("larch", 0.6, 1, 0.01))
    for case in range(40)
)
METRICS = {"faithful": {"better": "higher"}, "zephyr": {"better": "unknown"}, "cost_usd": {"better": "lower"}}
NO_WEIGHTS = studies.plan(metrics=METRICS, weights={}), TABLE
NO_DIRECTION = studies.plan(metrics=METRICS, weights={"faithful": 1}), TABLE
