"""The gate on whether a candidate went through all the rounds so far."""

from scorecard.base.wording import count
from scorecard.gates.gate import Gate
from scorecard.gates.result import GateResult
from scorecard.plan.rules import STOPPED


class StoppedGate(Gate):
    name = STOPPED
    label = "Early stop"
    noun = "an early stop"
    demand = "not stopped"
    rests_on_trials = True

    def applies(self) -> bool:
        return self.study.rounds is not None

    def check(self, candidate: str) -> GateResult:
        rounds = self.study.rounds
        if not (rounds and (stop := rounds.stops.get(candidate))):
            return self.decided(candidate, [], None, None, "It was not stopped early.")
        cases = count(rounds.schedule.cases_through(stop.round), "case")
        reason = f"It was stopped after round {stop.round} of {rounds.total}, on {cases}. {stop.reason}"
        return self.decided(candidate, [STOPPED], stop.round, None, reason)

    def observed_text(self, result: GateResult) -> str:
        return f"round {result.observed}" if result.observed else ""

    def change(self, result: GateResult) -> str:
        return "It must run the later rounds, which are listed for it again if a change to the plan lifts the stop."
