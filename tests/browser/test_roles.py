"""Three signed-in people, each of whom tries what is not theirs to do."""

import json
import shutil
import sys
from contextlib import ExitStack

from playwright.sync_api import expect

from tests import live
from tests.browser.provider import provider
from tests.browser.test_sign_in import SETTINGS
from tests.studies import ROOT

USERS = {name: {"email": f"{name}@example.com", "email_verified": True} for name in ("lead", "risk", "product")}
ADDED = """\
  approvers: {{model-risk: [risk@example.com, lead@example.com]}}
trusted_keys: {{pipeline: {key}}}
checks: [{{id: licence, owner: legal, kind: manual, ask: May we use it}}]
"""
NOT_AN_OWNER = "Only an owner may do this. Ask lead@example.com."


class Person:
    def __init__(self, context, address, name):
        self.page, self.address = context.new_page(), address
        self.page.goto(address)
        self.page.get_by_role("button", name="Sign in").click()
        self.page.get_by_role("button", name=name, exact=True).click()
        expect(self.page.get_by_text(f"Signed in as {name}@example.com")).to_be_visible()

    def opens(self, path, sees):
        self.page.goto(f"{self.address}/{path}")
        return self.sees(sees)

    def sees(self, words):
        expect(self.page.get_by_test_id("stMain")).to_contain_text(words, use_inner_text=False)
        live.settle(self.page)
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=live.named(name), include_hidden=False)

    def lacks(self, *buttons):
        for name in buttons:
            expect(self.page.get_by_role("button", name=name, exact=True, include_hidden=True)).to_have_count(0)
        return self

    def clicks(self, name, then):
        self.button(name).last.click()
        return self.sees(then)

    def signs(self, verdict, then):
        self.opens("checklist", "May we use it")
        expect(self.page.get_by_label("Who signs?")).to_be_disabled()
        self.page.get_by_role("radiogroup", name="Verdict").get_by_text(verdict).click()
        return self.clicks("Record", then)


def test_nobody_signs_approves_or_moves_traffic_in_anothers_place(browser, tmp_path, run, monkeypatch):
    shutil.copytree(ROOT / "fixtures/rollout", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    with (tmp_path / "plan.yaml").open("a", encoding="utf-8") as plan:
        plan.write(ADDED.format(key=run("evidence", "keygen", "-o", "key")[1].strip()))
    run("evidence", "sign", *tmp_path.glob("runs/*.csv"), "--key", "key.pem", "-o", "runs/signature.json")
    command = [sys.executable, "-m", "scorecard", "ui", "plan.yaml", "--ledger", ".scorecard/ledger.db"]
    port, settings = live.free_port(), tmp_path / "sign-in.toml"
    with ExitStack() as stack:
        issuer = stack.enter_context(provider(USERS))
        settings.write_text(SETTINGS.format(port=port, issuer=issuer, allowed="*@example.com"))
        address = stack.enter_context(live.server([*command, "--sign-in", settings], tmp_path, port=port))
        lead, risk, product = (
            Person(stack.enter_context(browser.new_context(viewport=live.TALL)), address, name) for name in USERS
        )

        lead.opens("checklist", 'owners = ["lead@example.com"]').lacks("Freeze this plan")
        settings.write_text(settings.read_text() + 'owners = ["lead@example.com"]\n')
        for other in (risk, product):
            other.opens("checklist", "Ask lead@example.com.").lacks("Freeze this plan")
        lead.opens("checklist", "This plan is not frozen.").clicks("Freeze this plan", "This plan is the frozen one.")

        risk.signs("fail", then="risk@example.com failed it.")
        for other in (product, lead):
            other.signs("pass", then=f"{'product' if other is product else 'lead'}@example.com passed licence.")
            other.sees("risk@example.com failed it.")
        for other in (risk, product):
            other.opens("checklist", "Ask lead@example.com.").lacks("Overrule")
        lead.page.get_by_text("Overrule a failure").click()
        lead.page.get_by_label("Why should it not stand?").fill("The contract came today")
        lead.clicks("Overrule", then="Every study-wide check has passed.")
        product.opens("review", "No run is recorded.").clicks("Record this run", then="The final gate passes.")

        for other in (risk, product):
            other.opens("decision", "Ask lead@example.com.").lacks("Record the decision")
        live.choose(lead.opens("decision", "Nothing is decided yet.").page, "The chosen candidate", "birch")
        expect(lead.page.get_by_label("Owner", exact=True)).to_be_disabled()
        for label, text in (("exact model version", "birch-001"), ("Rationale", "Better."), ("What calls for", "Time")):
            lead.page.get_by_label(label).fill(text)
        lead.clicks("Record the decision", then="lead@example.com chose birch.")
        lead.clicks("Approve", then="owns this decision")

        product.opens("decision", "For model-risk it takes risk@example.com or lead@example.com")
        product.page.get_by_role("combobox", name="Role").click()
        expect(product.page.get_by_role("option")).to_have_text(["product"])
        product.page.keyboard.press("Escape")
        risk.opens("decision", "The contract came today").clicks("Approve", then="awaits the approval of product.")
        risk.clicks("Approve", then="One person fills at most one role")
        product.opens("decision", "awaits the approval of product.").clicks("Approve", "Every role has approved")
        assert run("release", "manifest", "--key", "key.pem", "-o", "bundle")[0] == 0

        for other in (risk, product):
            expect(other.opens("release", NOT_AN_OWNER).button("Promote birch-001 to 5%")).to_be_disabled()
        lead.opens("release", "Nothing is live.").clicks("Promote birch-001 to 5%", then="Nothing is live.")
        lead.clicks("Give birch-001 5% now", then="at stage 1 of 3")
        (tmp_path / "log.csv").write_text("case\n1\n")
        assert run("release", "canary", "log.csv")[0] == 2
        for other in (risk, product):
            other.opens("release", "log.csv was refused").lacks("Withdraw the file")
        product.clicks("Roll back, and give the traffic to alder", then="at stage 1 of 3")
        product.clicks("Give the traffic to alder now", then="birch-001 was rolled back.")

    events = json.loads(run("ledger", "show", "--format", "json")[1])["events"]
    verified = [(each["kind"], each["actor"].partition("@")[0]) for each in events if each["data"].get("signed_in")]
    assert verified == [
        *[("freeze", "lead"), ("entry", "risk"), ("entry", "product"), ("entry", "lead"), ("overrule", "lead")],
        *[("save", "product"), ("decision", "lead"), ("approval", "risk"), ("approval", "product")],
        *[("promote", "lead"), ("rollback", "product")],
    ]
    code, out, _ = run("release", "verify", "bundle", "--key", "key.pub", "--format", "markdown")
    assert (code, "The contract came today" in out, out.count("verified by sign-in")) == (0, True, 4)
