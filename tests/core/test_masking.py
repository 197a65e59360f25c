import re
import time

import pandas as pd
import pytest

from pairsift.core.masking import mask, mask_message, mask_quotes, mask_table
from pairsift.scans.duplicates.scan import DuplicateScan
from pairsift.web.duplicates import duplicates_page

# Put together here, so that scanners of repositories do not take them for real ones.
RANDOM = "Zq7x" * 9
GITHUB = "ghp" + "_" + RANDOM
KEY_START, KEY_END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))

# What must go is between « and ».
SECRETS = f"""
use «{GITHUB}» here
cut short «{GITHUB[:22]}»
«{"sk-" + "proj-" + RANDOM}», «{"xoxb" + "-12345-" + RANDOM}» and «{"glpat" + "-" + RANDOM}»
id «{"AKIA" + "ZQ7X" * 4}» and aws_secret_access_key = «{RANDOM}/a+b»
jwt «eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}».
Authorization: Bearer «FAKE-TOKEN» for «nobody@example.com»
"Authorization": "«Basic dXNlcjpwYXNz»"
Authorization: token «abcdef»
Cookie: «sid=abc; theme=dark»
postgres://«admin:p@ss»@db:5432/app and redis://«:hunter»@cache
https://example.org/?page=2&access_token=«abc»&api_key=«123456»&x=1
curl -u «pat:hunter» https://example.org
DB_PASSWORD=«hunter» --password «swordfish» -Dssl.keyStorePassword=«changeit»
password: «hunter»
user: pat, password: «hunter», api_key: «supersecret»
mysql -uroot -p«hunter» db; sshpass -p «hunter» ssh; the password shall be "«admin»"
«a@example.com»(work) or «07700900123»
password: «Tr0ub,4;d&or»
Server=db;Password=«hunter2»;Timeout=5
{{"password": "«two words»", "client_secret":"«abc»"}}
{{\\"token\\": \\"«abc123def»\\"}}
X-Api-Key: «0123456789abcdef»
my password is «hunter2». Help
<password>«hunter»</password>
«pat.o'neil@example.com», <«a.b+c@mail.example.co.uk»>, '«josé@exämple.de»' and mailto:«x@example.org».
?user=«pat%40example.com» or «pat [at] example [dot] com»
«555‑010‑0199», «(555) 010–0199», «+44 (0)20 7946 0958», «020 7946 0958» or «06.12.34.56.78».
I want help at «5550100199»/«5550100198» please
Call «+49 30 901820» or «+14155550134». Phone: «98765 43210»
The system shall dial «1-800-555-0199» («212-555-0188»).
at /home/«pat»/app/main.py:12, /Users/«pat.neil»/Library and file:///home/«pat»
C:\\Users\\«Pat Neil»\\AppData, c:/users/«pat»/x, C:\\\\Users\\\\«pat»\\\\x and /mnt/c/Users/«pat»/x
cd ~«pat»/src, ls "~«pat.neil»/x", PATH=/bin:~«pat»/bin and https://example.org/~«pat»/log.txt
«pat@pats-laptop»:~/src$ scp a.log «sam@10.0.0.7»:/tmp and «pat@build01»:logs/
«pat@server»: Permission denied. «pat@server»'s password: ssh -p 22 -v «pat@server» uptime
[«pat@node1» logs]$ ls; «pat@Pats-MacBook» ~ % ls; «pat@DESKTOP-1A2B» MINGW64 /c
PATH=/usr/bin:/home/«pat»/bin and /data/home/«pat».
«pat&#64;example.com», "«pat\\u0040example.com»" and ?to=«%2B44%2020%207946%200123»
file:///C%3A/Users/«pat»/x, ?path=%2Fhome%2F«pat»%2Fx and "\\/home\\/«pat»\\/x"
?next=x%3D«{GITHUB}» and "log\\n«{GITHUB}»"
?next=%2Fin%3Fpassword%3D«hunter2»%26page%3D1 and &quot;token&quot;: &quot;«abc123def»&quot;
**Password:** «Tr0ub4dor» and *api key*: «abc123def»
<add key="ApiKey" value="«abc123»"/> and {{"name": "password", "value": "«hunter»"}}
STRIPE_KEY=«{RANDOM}» and /callback?code=«{RANDOM}»&state=1
https://example.org/«bot123456789:AA{RANDOM}»/getMe
""".strip().splitlines()
SECRETS += [
    "- name: DB_PASSWORD\n  value: «hunter»\n- name: PORT",
    f"key: «{KEY_START}\nProc-Type: 4,ENCRYPTED\n\n{RANDOM}\nabc=\n{KEY_END}» after",
    f"«{KEY_START}\n{RANDOM}\n{RANDOM}\nZq»",
]
HARMLESS = """
Since 6.0.190811, 120.0.6099.144, v10.15.7-1234567 and 3.10.0-1160.el7.x86_64
on 05.03.2024 10:30, 2024-03-05T10:00:00+0100, 03-05-2024 and 20240305103000
at org.example.Token.parse(Token.java:123) at java.base@11.0.2/java.lang.Thread.run(Thread.java:834)
render@main.js:10:5 and Object@1b6d3586 and lodash@4.17.21 and icon@2x.png and git@github.com:org/repo.git
commit 8e7da7b3c1f04d5e9a6b7c8d9e0f1a2b3c4d5e6f and 123e4567-e89b-12d3-a456-426614174000
sessionid:0x10005dd88110000, part 555-123-4567-B
HADOOP-1234567, #1234567890, application_1409876543210_0001, CVE-2021-4428123 and order 4155550134
took 1704067200123 ms, 5368709120 bytes, 2147483647 rows, 1 000 000 000 users, 500-1000 V and 300 000 000 m/s
from 192.168.100.200:8080 at +37.7749295 with 100 200 300 400
The password shall be 12 characters long. The token is 128-bit. Invalid token: please sign in.
A bearer token is needed. Authorization: users shall sign in. password=null, token = getToken(), max_tokens=500
password=${DB_PASSWORD}, token::RBRACE, (auth:KERBEROS), Unexpected token: }
https://example.org/home/about, src/home/page.tsx, /api/Users/42, /Users/Shared/x and https://example.org:8080/a@b
~/src, HEAD~1/x, C:/PROGRA~1/Java, ~5/day, ~~old~~/new and @import "~bootstrap/scss/grid";
Task@a1b2c3d4: failed, nginx@sha256:ab12, lodash@npm:4.17.21, left-pad@latest: no, run@webpack:///x and f@bundle:10:5
[main:QuorumPeer@738] - ok, actions/checkout@main: failed, git@server:repo and node@v18.1.0: no, Connector@0.0.0.0:8080
@babel/core@7.0.0-beta.rc, x@self.weight and import "@/home/Widget.vue"
Forgot password: e-mail is not sent. The --password option is ignored. password = self.password
cache_key=user_profile_settings_2024, ?code=ERR_CONNECTION_REFUSED_2, "%20d%%" and C:\\new\\table &amp; &#13;
""".strip().splitlines()
TIMED_UNITS = ["a", "1", "1 ", "a.", "a@", "/a", "/home", "-", "eyJ", "sk-", "password=", "token ", "://a:", "'a"]
TIMED_UNITS += [KEY_START, "%41", "_key=", "token value:", "~a", "a@a ", "ssh -a "]


@pytest.mark.parametrize("marked", SECRETS)
def test_secrets_go_and_the_rest_stays(marked):
    masked = mask(re.sub("[«»]", "", marked))
    assert re.sub(r"\[(key|token|secret|email|phone|user)\]", "«»", masked) == re.sub("(?s)«.*?»", "«»", marked)
    assert mask(masked) == masked
    tagged = mask(re.sub("[«»]", "", marked), tagged=True)
    assert mask(tagged, tagged=True) == tagged


@pytest.mark.parametrize("text", HARMLESS)
def test_look_alikes_stay(text):
    assert mask(text) == text


@pytest.mark.parametrize("unit", TIMED_UNITS)
def test_time_grows_with_length_alone(unit):
    def seconds(length):
        text = "@ key home " + unit * (length // len(unit))
        start = time.process_time()
        mask(text, bare_numbers=True)
        return time.process_time() - start

    assert seconds(40_000) < 30 * seconds(4_000) + 0.05  # a square law would give 100 times


def test_a_reason_loses_the_pieces_of_secrets_that_it_quotes():
    texts = [f"Export fails for Pat.Neil@corp.example with {GITHUB}", "Export fails, call 555-010-0199"]
    reason = f'same names: Pat.Neil, {RANDOM.lower()[:12]}; same title words: export, neil; quantity: "0199"'
    assert mask_quotes(reason, texts) == (
        'same names: [secret], [secret]; same title words: export, [secret]; quantity: "[secret]"'
    )


def test_a_table_keeps_its_numbers_ids_and_blanks():
    table = pd.DataFrame({"id": ["4155550134", "2"], "score": [0.5, None], "title": ["To a@example.org", None]})
    assert mask_table(table).to_csv(index=False) == "id,score,title\n4155550134,0.5,To [email]\n2,,\n"


def test_the_users_own_home_stays_usable_in_messages(monkeypatch):
    monkeypatch.setenv("HOME", "/home/pat")
    assert mask_message("Kept as /home/pat/out/a.csv, not /home/sam/b") == "Kept as ~/out/a.csv, not /home/[user]/b"


def test_a_page_masks_before_it_cuts():
    title, body = "x " * 95 + "zqperson@example.org and more", "y " * 245 + GITHUB
    text = f"{title}\n{body}"
    shown = {"title": title, "body": body, "created": pd.NaT, "status": "", "resolution": "", "url": ""}
    reports = pd.DataFrame({"id": ["1", "2"], "duplicates": "", **shown})
    pair = {"id_a": "2", "id_b": "1", "text_a": text, "text_b": text, "label": "duplicate", "score": 0.9}
    clusters = pd.DataFrame({"cluster": 1, "id": ["1", "2"]})
    counts = dict.fromkeys(["checked", "with_likely_duplicate", "with_related", "clusters", "settled"], 1)
    summary = counts | {"recall": None, "since": None, "threshold": 0.5, "score_counts": [1]}
    reading = {"columns": {"/home/zqlogin/a.csv": {}}, "rows_read": 2, "rows_kept": 2, "skipped": {}}
    pairs = pd.DataFrame([pair | {"reason": "same title words: zqperson", "possible_regression": False}])
    scan = DuplicateScan(pairs, pairs.head(0), clusters, summary)
    assert "zq" not in duplicates_page(scan, reports, reading).lower()
