"""Who has the traffic, and who gets it on a rollback, from lists of events alone."""

import pytest

from scorecard.base.errors import ScorecardError
from scorecard.governance.ledger.events import (
    CanaryEvent,
    Events,
    ManifestEvent,
    PromoteEvent,
    RefusedFileEvent,
    RollbackEvent,
    WithdrawalEvent,
)
from scorecard.governance.ledger.records import Route
from scorecard.governance.obstacles import RefusedError
from scorecard.governance.release.next_steps import after_a_verdict
from scorecard.governance.release.records import Digests, Manifest, Resumption
from scorecard.governance.release.rollouts import rollouts_of
from scorecard.governance.release.routing_file import routing_of
from scorecard.governance.steps import Observe, Promote, RollBack, Withdraw
from tests.governance.release.conftest import CANARY

OLD = Route(model="old", candidate="old")
NO_SETUP = Digests.model_construct(prompts={}, tools={}, settings={})


class Story:
    """A study's release events. Each manifest goes by a letter, and its digest is that letter 64 times."""

    def __init__(self):
        self.events, self.manifests = Events(), {}

    def add(self, kind, name, **fields):
        about = {"number": len(self.events) + 1, "study": "s", "manifest": name * 64, "routing": "routing.json"}
        self.events.append(kind.model_construct(**about, **fields))
        return self

    def route(self, name):
        return self.manifests[name * 64].route(name * 64) if name else OLD

    def sign(self, name, *, beside=None, back_to=None, model=None, **more):
        self.manifests[name * 64] = Manifest.model_construct(
            **{"in_place": False, "resumes": None} | more,
            model_version=model or name,
            candidate=model or name,
            decision=name,
            digests=NO_SETUP,
            canary=CANARY,
            incumbent=self.route(beside),
            fallback=self.route(back_to),
        )
        return self.add(ManifestEvent, name)

    def promote(self, name, stage=3):
        return self.add(PromoteEvent, name, stage=stage)

    def judge(self, name, verdict, stage=3):
        return self.add(CanaryEvent, name, stage=stage, verdict=verdict)

    def roll_back(self, name):
        return self.add(RollbackEvent, name, to=self.rollouts.rollback_route(self[name]))

    @property
    def rollouts(self):
        return rollouts_of(self.events, "s", lambda made: self.manifests[made.manifest])

    @property
    def shares(self):
        return routing_of(self.rollouts).shares

    def __getitem__(self, name):
        return self.rollouts.find(name * 64)


@pytest.fixture
def story():
    """a has all the traffic, and the plan's incumbent gets it on a rollback."""
    return Story().sign("a").promote("a")


@pytest.mark.parametrize(("stage", "shares"), [(1, {"b": 0.05, "a": 0.95}), (2, {"b": 0.25, "a": 0.75}), (3, {"b": 1})])
def test_the_incumbent_has_the_rest_of_each_stage(story, stage, shares):
    assert story.sign("b", beside="a", back_to="a").shares == {"a": 1}
    assert story.promote("b", stage).shares == shares


def test_nothing_can_be_rolled_back_before_it_has_had_traffic():
    story = Story().sign("a")
    with pytest.raises(RefusedError) as refused:
        story.rollouts.meant(None)
    assert (routing_of(story.rollouts), refused.value.obstacles[0].code) == (None, "nothing_live")


def test_a_rollback_passes_over_a_target_that_was_rolled_back_since(story):
    story.sign("b", beside="a", back_to="a").promote("b").sign("c", beside="b", back_to="a").promote("c", 1)
    assert (story.roll_back("c").shares, story.roll_back("a").shares) == ({"a": 1}, {"old": 1})
    assert story.sign("d", back_to="b").promote("d", 1).roll_back("d").shares == {"b": 1}
    assert story.roll_back("b").shares == {"old": 1}


def test_a_release_that_has_its_traffic_back_is_meant_only_by_name_or_once_it_has_failed(story):
    story.sign("b", beside="a", back_to="a").promote("b", 1).roll_back("b")
    assert [story.rollouts.meant(named).route.model for named in (None, "A" * 12)] == ["b", "a"]
    with pytest.raises(ScorecardError):
        story.rollouts.meant("a" * 11)
    assert story.judge("a", "rollback").rollouts.meant(None).route.model == "a"


@pytest.mark.parametrize("how", [{"in_place": True}, {"resumes": Resumption(manifest="a" * 64, stage=2)}])
def test_a_verdict_to_roll_back_binds_whatever_renews_or_resumes_that_release(story, how):
    story.sign("b", model="a", **how).sign("c").judge("a", "rollback").judge("a", "promote")
    assert [story[name].is_over for name in "abc"] == [True, True, False]


def test_a_verdict_that_only_repeats_a_rollback_is_none(story):
    assert story.roll_back("a").judge("a", "rollback")["a"].rollback_verdict is None


def test_a_manifest_is_stale_once_the_traffic_has_moved(story):
    story.sign("b", beside="a", back_to="a")
    assert not story.rollouts.has_moved_since(story["b"])
    assert story.judge("a", "rollback").rollouts.has_moved_since(story["b"])


@pytest.mark.parametrize(("verdict", "step"), [("promote", Promote()), ("hold", Observe()), ("rollback", RollBack())])
def test_each_verdict_has_its_next_step_and_counts_for_its_own_stage(verdict, step):
    story = Story().sign("a").promote("a", 1).judge("a", verdict, stage=1)
    assert [each.step for each in after_a_verdict(story["a"])] == [step]
    assert story.promote("a", 2)["a"].latest_verdict is None


def test_a_refused_file_waits_until_it_is_settled():
    story = Story().sign("a").promote("a", 1).judge("a", "promote", 1).add(RefusedFileEvent, "a", file="x", requests=1)
    assert [each.step for each in after_a_verdict(story["a"])] == [Withdraw(4)]
    assert [each.step for each in after_a_verdict(story.add(WithdrawalEvent, "a", settles=[4])["a"])] == [Promote()]
