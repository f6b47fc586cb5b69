"""Keys, envelopes, and the gate on them."""

import base64
import hashlib
import json
import os
import zipfile
from pathlib import Path

import pandas as pd
import pytest
import yaml
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key, load_pem_public_key
from google.protobuf.json_format import MessageToJson, Parse
from in_toto_attestation.v1 import statement_pb2
from in_toto_attestation.v1.resource_descriptor import ResourceDescriptor
from in_toto_attestation.v1.statement import Statement
from securesystemslib.dsse import Envelope
from securesystemslib.exceptions import VerificationError
from securesystemslib.signer import CryptoSigner, SSlibKey

import scorecard
from scorecard.governance.ledger.governed_study import govern
from scorecard.governance.ledger.store import Ledger
from scorecard.loading import load_path, load_uploads
from scorecard.readers import files
from scorecard.selection.outcome import select
from scorecard.sharing.anonymize import anonymize
from scorecard.sharing.blind import blinded
from scorecard.study import dsse
from scorecard.study.trial_texts import read_texts
from tests import studies
from tests.asking import noted
from tests.exports.test_notebook import run as run_notebook
from tests.governance.release.conftest import RUNS, trials_of
from tests.test_docs import blocks

ALL = "signatures/all.json"


def verified(team, envelope=ALL, key="ci.pub"):
    code, out, _ = team.run("evidence", "verify", envelope, "--key", key, "--format", "json")
    problems = [(each["code"], each["file"]) for each in json.loads(out)["problems"]]
    assert code == bool(problems)
    return problems


def test_a_private_key_is_kept_from_others_and_never_overwritten(team):
    before = (team.folder / "ci.pem").read_bytes()
    assert "never overwritten" in team.project.refused("evidence", "keygen", "-o", "ci")
    assert (team.folder / "ci.pem").read_bytes() == before
    assert os.name == "nt" or (team.folder / "ci.pem").stat().st_mode & 0o077 == 0
    assert (team.folder / "ci.pub").read_text(encoding="utf-8").splitlines()[1] == team.keys["ci"]


def test_an_envelope_has_the_documented_bytes():
    key = Ed25519PrivateKey.from_private_bytes(bytes(range(32)))
    payload = (
        b'{"_type":"https://in-toto.io/Statement/v1","predicate":{"n":1},"predicateType":"urn:x",'
        b'"subject":[{"digest":{"sha256":"00"},"name":"a"}]}'
    )
    signature = key.sign(b"DSSEv1 28 application/vnd.in-toto+json %d %b" % (len(payload), payload))
    public = key.public_key().public_bytes_raw().hex()
    described = f'{{"keytype":"ed25519","keyval":{{"public":"{public}"}},"scheme":"ed25519"}}'
    signed = {"keyid": hashlib.sha256(described.encode()).hexdigest(), "sig": base64.b64encode(signature).decode()}
    expected = {"payloadType": "application/vnd.in-toto+json", "payload": base64.b64encode(payload).decode()}
    written = json.dumps(expected | {"signatures": [signed]}, indent=2) + "\n"
    assert dsse.sign(dsse.Statement({"a": "00"}, "urn:x", {"n": 1}), key) == written.encode()


def test_securesystemslib_and_in_toto_accept_what_we_sign(team):
    def key(name):
        return SSlibKey.from_crypto(load_pem_public_key((team.folder / name).read_bytes()))

    envelope = Envelope.from_dict(json.loads((team.folder / ALL).read_bytes()))
    assert list(envelope.verify([key("ci.pub")], 1)) == [key("ci.pub").keyid]
    with pytest.raises(VerificationError):
        envelope.verify([key("risk.pub")], 1)
    statement = Statement.copy_from_pb(Parse(envelope.payload, statement_pb2.Statement()))
    statement.validate()
    assert envelope.payload_type == "application/vnd.in-toto+json"
    assert {each.name: each.digest["sha256"] for each in statement.pb.subject} == {
        f"../runs/{name}.csv": hashlib.sha256(trials_of(name).encode()).hexdigest() for name in RUNS
    }


@pytest.mark.parametrize("spelling", ["as written", "no keyid", "another keyid", "url-safe"])
def test_we_accept_what_securesystemslib_and_in_toto_sign(team, spelling):
    digests = {name: hashlib.sha256(trials_of(name).encode()).hexdigest() for name in RUNS}
    subjects = [ResourceDescriptor(name=f"runs/{name}.csv", digest={"sha256": digests[name]}).pb for name in RUNS]
    statement = Statement(subjects, "https://slsa.dev/provenance/v1", {"buildDefinition": {"note": "???>>>"}})
    envelope = Envelope(MessageToJson(statement.pb).encode(), "application/vnd.in-toto+json", {})
    envelope.sign(CryptoSigner(load_pem_private_key((team.folder / "ci.pem").read_bytes(), None)))
    written = envelope.to_dict()
    if spelling == "no keyid":
        del written["signatures"][0]["keyid"]
    if spelling == "another keyid":  # and twice, after a signature that does not hold
        (good,) = written["signatures"]
        written["signatures"] = [{"keyid": "ci", "sig": "AAAA"}, good | {"keyid": "ci"}]
    if spelling == "url-safe":
        written["payload"] = base64.urlsafe_b64encode(envelope.payload).decode().rstrip("=")
    team.write({"theirs.json": json.dumps(written)})
    assert (verified(team, "theirs.json"), team.plan(envelopes="theirs.json").blocked()) == ([], {})
    team.write({"runs/new.csv": trials_of("new").replace("300", "299")})
    assert team.blocked() == {"new": ["signature_altered"]}


TEST_RESULT = "https://in-toto.io/attestation/test-result/v0.1"
COMMIT = {"digest": {"gitCommit": "d2" * 20}}
NOBODY = {name: ["signature_missing"] for name in RUNS}


def subjects_of(*names):
    return [
        {"name": f"runs/{name}.csv", "digest": {"sha256": hashlib.sha256(trials_of(name).encode()).hexdigest()}}
        for name in names
    ]


def theirs(subjects, kind=TEST_RESULT, predicate=None, media_type="application/vnd.in-toto+json", key="ci.pem"):
    """One line, which in-toto's library finds valid and securesystemslib has signed."""
    described = [ResourceDescriptor(**each).pb for each in subjects]
    (statement := Statement(described, kind, predicate or {"result": "PASSED"})).validate()
    envelope = Envelope(MessageToJson(statement.pb).encode(), media_type, {})
    envelope.sign(CryptoSigner(load_pem_private_key(Path(key).read_bytes(), None)))
    return json.dumps(envelope.to_dict())


def read_as(team, *lines, name="theirs.intoto.jsonl"):
    """What verify finds wrong, and whom the gate blocks."""
    team.write({name: "\n".join(lines) + "\n"})
    found = verified(team, name), team.plan(envelopes=name).blocked()
    assert "damaged" not in json.dumps(team.project.evaluate())
    return found


def test_a_predicates_own_media_type_counts_and_is_covered_by_the_signature(team):
    line = theirs(subjects_of(*RUNS), media_type="application/vnd.in-toto.test-result+json")
    assert read_as(team, line) == ([], {})
    assert read_as(team, line.replace(".test-result+", "+"))[1] == {name: ["signature_altered"] for name in RUNS}


def test_subjects_that_are_no_named_files_sign_nothing_and_spoil_nothing(team):
    nameless = [{"digest": each["digest"]} for each in subjects_of(*RUNS)]
    assert read_as(team, theirs([COMMIT, nameless[0], *subjects_of(*RUNS)])) == ([], {})
    for subjects, words in (([COMMIT], "a git commit"), (nameless, "must give that name")):
        assert read_as(team, theirs(subjects)) == ([("signature_missing", "theirs.intoto.jsonl")], NOBODY)
        assert words in json.dumps(team.project.evaluate())


def test_a_bundle_counts_line_by_line_in_any_order(team):
    lines = [
        theirs(subjects_of("old", "new")),
        theirs(subjects_of("fast"), "https://slsa.dev/provenance/v1", {"buildDefinition": {}}),
        theirs(subjects_of("slow"), key="risk.pem"),
        theirs([COMMIT]),
        '{"payloadType": "application/vnd.other+cbor", "payload": "", "signatures": []}',
        "not understood",
    ]
    records = []
    for order in (lines, lines[::-1]):
        assert read_as(team, *order) == ([], {"slow": ["signature_untrusted"]})
        records.append(team.project.evaluate()["signatures"])
    assert records[0] == records[1]
    team.write({"runs/fast.csv": trials_of("fast").replace("100", "99")})
    assert verified(team, "theirs.intoto.jsonl") == [("signature_altered", "runs/fast.csv")]
    team.write({"theirs.intoto.jsonl": "\n".join(lines[:4])})
    assert "this is a signature" in team.project.refused("import", "theirs.intoto.jsonl", "-o", "table.csv")
    team.write({"theirs.intoto.jsonl": "{}\n" * 1000 + lines[0]})
    assert "more than 1,000 attestations" in json.dumps(team.project.evaluate())


@pytest.mark.parametrize(
    ("kind", "key"),
    [
        (TEST_RESULT, "result"),
        ("https://slsa.dev/verification_summary/v1", "verificationResult"),
        ("https://slsa.dev/verification_summary/v0.1", "verification_result"),
    ],
)
def test_a_statement_that_says_failed_vouches_for_nothing(team, kind, key):
    failed, passed = theirs(subjects_of(*RUNS), kind, {key: "FAILED"}), theirs(subjects_of("old", "fast", "slow"))
    assert read_as(team, failed) == ([("signature_missing", f"runs/{name}.csv") for name in RUNS], NOBODY)
    assert "says FAILED" in json.dumps(team.project.evaluate()["ineligible"])
    assert read_as(team, failed, passed) == ([("signature_missing", "runs/new.csv")], {"new": ["signature_missing"]})


def test_a_bundle_that_was_approved_under_the_earlier_reading_verifies(team):
    """Scorecard 0.2 made it. It believed the statement on new that says FAILED, and could not read the one on fast."""
    sample = studies.ROOT / "tests/samples/release-before-in-toto-forms"
    assert team.problems(sample / "bundle.zip", key=sample / "release.pub") == []
    with zipfile.ZipFile(sample / "bundle.zip") as bundle:
        bundle.extractall("unpacked")
    assert json.loads(Path("unpacked/result.json").read_bytes())["eligible"][0]["id"] == "new"
    now = team.project.json("evaluate", "unpacked/study/plan.json")
    assert [each["id"] for each in now["eligible"]] == ["fast", "old"]


def test_verify_says_what_does_not_hold(team):
    assert verified(team) == []
    assert verified(team, key="risk.pub") == [("signature_untrusted", ALL)]
    team.time.go(days=202)  # to its last day
    assert verified(team) == []
    team.time.go(days=1)
    team.write({"runs/old.csv": "x"})
    (team.folder / "runs/new.csv").unlink()
    assert verified(team) == [
        ("file_missing", "../runs/new.csv"),
        ("signature_altered", "../runs/old.csv"),
        ("signature_expired", ALL),
    ]
    assert verified(team, "runs/old.csv") == [("signature_altered", "runs/old.csv")]


def test_each_cause_has_its_code_and_blocks_only_the_candidates_in_that_file(team):
    team.write({"runs/good.csv": trials_of("new").replace("new", "good")})
    team.sign("good", "old")
    team.write({"runs/old.csv": trials_of("old").replace("c3,0", "c3,1")})
    team.sign("new", key="risk", into="signatures/other.json")
    team.sign("fast", into="signatures/short.json", expires="2026-12-10")
    assert team.blocked("--as-of", "2026-12-11") == {
        "old": ["signature_altered"],
        "new": ["signature_untrusted"],
        "fast": ["signature_expired"],
        "slow": ["signature_missing"],
    }
    assert "fast" not in team.blocked("--as-of", "2026-12-10")
    record = team.project.evaluate()
    assert record["switching"]["decision"] == "undecided"
    assert {each["file"]: each["signer"] for each in record["signatures"] if each["state"] == "valid"} == {
        "runs/fast.csv": "pipeline",
        "runs/good.csv": "pipeline",
    }
    team.sign("fast", into="signatures/renewed.json")
    assert "fast" not in team.blocked("--as-of", "2026-12-11")


def test_a_file_of_two_blocks_both_and_one_bad_file_among_good_ones_is_enough(team):
    rows = [line for name in ("new", "fast") for line in trials_of(name).splitlines()[1:]]
    team.write({"runs/more.csv": "candidate,case,ok,ms\n" + "\n".join(rows).replace("00", "01")})
    team.plan(coverage="common-cases")
    assert team.blocked() == {"new": ["signature_missing"], "fast": ["signature_missing"]}


def test_an_envelope_that_was_edited_or_lost_blocks_and_does_not_refuse(team):
    envelope = json.loads((team.folder / ALL).read_bytes())
    later = base64.b64decode(envelope["payload"]).replace(b"2027-06-30", b"2099-06-30")
    team.write({ALL: json.dumps(envelope | {"payload": base64.b64encode(later).decode()})})
    assert team.blocked() == {name: ["signature_altered"] for name in RUNS}
    for damaged in ("{", "[]", '{"payload": 1}', "[" * 100_000, b"\xff\xfe\x00"):
        team.write({ALL: damaged})
        assert team.blocked() == {name: ["signature_missing"] for name in RUNS}
    (team.folder / ALL).unlink()
    assert noted(team.project.evaluate(), "no_envelope", "text") == ["signatures/*.json"]


def test_files_cannot_swap_names_and_one_that_is_left_out_is_named(team):
    team.write({"runs/old.csv": trials_of("new"), "runs/new.csv": trials_of("old")})
    (team.folder / "runs/fast.csv").unlink()
    assert team.blocked() == {"old": ["signature_altered"], "new": ["signature_altered"]}
    assert noted(team.project.evaluate(), "signed_not_read", "names") == [["runs/fast.csv"]]


def test_a_change_that_spoils_a_file_is_named_as_the_cause(team):
    team.write({"runs/new.csv": trials_of("new").replace("300", "3x0", 1)})
    assert "runs/new.csv: it has been altered since pipeline signed it" in team.project.refused("evaluate", "plan.json")


def test_the_bytes_that_are_verified_are_those_that_are_evaluated(team, monkeypatch):
    """The file is forged for its first reading alone, and then for every reading but the first."""
    real, forged = files.read_file, trials_of("new").replace("300", "1").encode()
    for is_first_forged, codes, ms in ((True, ["signature_altered"], 1), (False, [], 300)):
        reads = []

        def read(path, name, reads=reads, is_first_forged=is_first_forged, **more):
            reads.append(name)
            is_forged = name == "runs/new.csv" and (reads.count(name) == 1) == is_first_forged
            return files.File(name, forged) if is_forged else real(path, name, **more)

        monkeypatch.setattr(files, "read_file", read)
        new = studies.candidates(team.project.evaluate())["new"]
        assert (new["gate_failures"], new["metrics"]["ms"]) == (codes, ms)


def test_without_the_requirement_nobody_is_blocked_and_a_caveat_says_so(team):
    team.sign("old")
    record = team.plan(requirements=None).project.evaluate()
    assert (len(record["eligible"]), any("That blocks nobody" in each for each in record["caveats"])) == (3, True)


def test_signatures_travel_with_a_zip_and_an_upload_but_not_with_a_dataframe(team):
    team.sign("old", "new", "slow")
    team.run("export", "plan.json", "-o", "study.zip")
    paths = [team.folder / "plan.json", team.folder / ALL, *team.folder.glob("runs/*")]
    uploaded = load_uploads([(path.name, path.read_bytes()) for path in paths])
    for loaded in (load_path(team.folder / "study.zip"), uploaded):
        assert select(loaded).eligible == ["new", "old"]
        assert read_texts(loaded).empty
    frame = pd.concat(map(pd.read_csv, team.folder.glob("runs/*")))
    assert scorecard.evaluate(scorecard.load("plan.json", trials=frame)).rankings.empty


def test_a_copy_never_lets_in_a_candidate_that_its_signature_keeps_out(team):
    loaded = load_path(team.folder / "plan.json")
    assert len(select(anonymize(loaded).copy.load()).eligible) == 3
    assert team.keys["ci"].encode() not in anonymize(loaded).copy.document
    team.sign("old", "new", "slow")
    loaded = load_path(team.folder / "plan.json")
    copy, key, *_ = anonymize(loaded)
    assert sorted(key.names["candidate"][alias] for alias in select(copy.load()).eligible) == ["new", "old"]
    assert (
        govern(copy.load(), Ledger(Path("ledger.db"))).study.signings[0].state == "missing"
    )  # a ledger takes nothing on hearsay
    team.run("export", "plan.json", "-o", "audit.ipynb")
    assert run_notebook(team.folder / "audit.ipynb")["result"].rankings["candidate"].tolist() == ["new", "old"]
    copy, names = blinded(loaded)
    assert sorted(names[alias] for alias in select(copy).eligible) == ["new", "old"]
    assert not any(word in repr(copy.signings) for word in ("runs", "pipeline", "fast"))


def test_every_report_survives_the_gate(team):
    team.sign("old", "new")
    for command in (("analyze", "plan.json"), ("compare", "plan.json", "fast", "old"), ("evaluate", "plan.json")):
        code, out, _ = team.run(*command)
        assert (code, "signature" in out.lower()) == (0, True)
    team.run("export", "plan.json", "-o", "report.html")
    assert "Who signed what" in (team.folder / "report.html").read_text(encoding="utf-8")


def test_keys_in_a_plan(team):
    def fault(key):
        return team.plan(trusted_keys={"a": key}).project.refused("evaluate", "plan.json")

    secret = (team.folder / "ci.pem").read_text(encoding="utf-8")
    for spelling in (secret, secret.splitlines()[1]):
        assert ("must stay secret" in (said := fault(spelling)), secret.splitlines()[1][20:] in said) == (True, False)
    assert "the line in NAME.pub" in fault("ci.pub")
    digest = team.plan().project.evaluate()["rules_sha256"]
    whole = {"pipeline": (team.folder / "ci.pub").read_text(encoding="utf-8")}
    assert team.plan(trusted_keys=whole).project.evaluate()["rules_sha256"] == digest
    assert team.plan(trusted_keys={"pipeline": team.keys["risk"]}).project.evaluate()["rules_sha256"] != digest


def test_the_wrong_key_file_is_named_for_what_it_is(team):
    refused = team.project.refused
    assert "cannot sign" in refused("evidence", "sign", "tools.json", "--key", "ci.pub", "-o", "x")
    assert "no Ed25519 private key" in refused("evidence", "sign", "tools.json", "--key", "plan.json", "-o", "x")
    assert "must stay secret" in refused("evidence", "verify", ALL, "--key", "ci.pem")
    assert "also one of the files" in refused("evidence", "sign", "tools.json", "--key", "ci.pem", "-o", "ci.pem")


@pytest.mark.parametrize("page", ["signatures", "decisions", "canary"])
def test_the_keys_in_the_docs_are_a_plans(page):
    metrics = {
        "task_success": {"column": "ok", "better": "higher"},
        "p95_latency_ms": {"column": "ms", "better": "lower"},
    }
    plan = studies.plan(metrics=metrics, weights={"task_success": 1})
    record = studies.result(yaml.safe_dump(plan) + blocks(f"docs/governance/reference/{page}.md", "yaml")[0])
    assert record["rules_sha256"] != studies.result(plan)["rules_sha256"]


def test_the_bytes_behind_the_digest_of_keys_and_a_release():
    key = "MCowBQYDK2VwAyEA" + "B" * 42 + "A="
    stages = [{"traffic": "2.5%", "min_observations": 10, "min_duration": "24 hours"}, {"traffic": 100}]
    release = {"roles": ["b", "a"], "canary": {"stages": stages, "margins": {"ok": {"absolute": 0.05}}}}
    plan = studies.plan(requirements={"signatures": True}, trusted_keys={"ci": key}, envelopes="x", release=release)
    expected = (
        '{"metrics":{"ms":{"better":"lower","max":1000},"ok":{"better":"higher","min":0.5}},'
        '"release":{"canary":{"margins":{"ok":{"absolute":0.05}},'
        '"stages":{"100":{},"2.5":{"min_duration":"24h","min_observations":10}}},"roles":["a","b"]},'
        f'"requirements":{{"signatures":true}},"trusted_keys":{{"ci":"{key}"}},"weights":{{"ms":0.5,"ok":0.5}}}}'
    )
    assert studies.result(plan)["rules_sha256"] == hashlib.sha256(expected.encode()).hexdigest()
