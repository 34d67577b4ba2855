import json
import shutil
import subprocess

import pytest
from nacl.signing import SigningKey

from ome.cards import sshsig
from ome.cards.statement import UNKNOWN, read_statement
from ome.errors import FormatError
from tests.support import ROOT, need

VECTORS = json.loads((ROOT / "keys/vectors/sshsig.json").read_text())
KEY = SigningKey(bytes.fromhex(VECTORS["keys"][0]["seed"]))
FIELDS = json.loads(VECTORS["message"])


def signed(**changes):
    data = json.dumps(FIELDS | changes).encode()
    return data, sshsig.sign(KEY, data)


@pytest.mark.parametrize("vector", VECTORS["keys"], ids=lambda vector: vector["name"])
def test_signatures_equal_those_of_ssh_keygen(vector):
    key, message = SigningKey(bytes.fromhex(vector["seed"])), VECTORS["message"].encode()
    assert sshsig.sign(key, message).decode() == vector["signature"]
    assert sshsig.verify(message, vector["signature"].encode()) == vector["fingerprint"]


def test_a_signature_for_another_purpose_is_refused(tmp_path):
    keygen, key = need(shutil.which("ssh-keygen"), "ssh-keygen"), tmp_path / "key"
    subprocess.run([keygen, "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    command = [keygen, "-Y", "sign", "-f", key, "-n", "git"]
    signature = subprocess.run(command, input=b"x", capture_output=True, check=True).stdout
    with pytest.raises(FormatError, match="ome-statement-v1"):
        sshsig.verify(b"x", signature)


def test_no_changed_byte_goes_unnoticed():
    data, signature = signed()
    assert read_statement(data, signature).type == "activate"
    with pytest.raises(FormatError):
        read_statement(data + b" ", signature)
    for at in range(len(signature) - 1):
        with pytest.raises(FormatError):
            read_statement(data, signature[:at] + signature[at + 1 :].replace(b"\n", b"!", 1))


@pytest.mark.parametrize(
    "changes",
    [
        {"signer": VECTORS["keys"][1]["fingerprint"]},
        {"card": "../x"},
        {"parents": "x"},
        {"format": True},
        {"type": "archive"},
        {"type": ["activate"]},
    ],
)
def test_a_well_signed_but_malformed_statement_is_refused(changes):
    with pytest.raises(FormatError):
        read_statement(*signed(**changes))


@pytest.mark.parametrize("changes", [{"format": 2}, {"type": "snooze"}])
def test_what_a_later_version_wrote_is_kept_as_unknown(changes):
    statement = read_statement(*signed(**changes))
    assert (statement.type, statement.thread) == (UNKNOWN, FIELDS["thread"])
