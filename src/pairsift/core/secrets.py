"""Where a text holds credentials or personal details. Every pattern runs in linear time."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from pairsift.core.escapes import unescaped
from pairsift.core.phones import find_phone_numbers


@dataclass(frozen=True)
class Secret:
    """A stretch of a text, and its kind: key, token, secret, email, phone or user."""

    start: int
    end: int
    kind: str


@dataclass(frozen=True)
class _Rule:
    kind: str
    hints: str  # one of these words is in the lower-cased text, or the pattern is not tried
    pattern: re.Pattern[str]  # the last group that matches is the secret
    accepts: Callable[[re.Match[str]], bool] = lambda found: True

    def find(self, text: str, lowered: str) -> Iterator[Secret]:
        if any(hint in lowered for hint in self.hints.split()):
            for found in self.pattern.finditer(text):
                if self.accepts(found):
                    yield Secret(*found.span(found.lastindex or 0), self.kind)


_PRIVATE_KEY = re.compile(
    r"""-----BEGIN[ A-Z0-9]{0,30}PRIVATE\ KEY(?:\ BLOCK)?-----
    (?: (?:[^-]|-(?!----))*+ -----END[ A-Z0-9]{0,45}-----
      | (?:(?:\s|\\n)*+[A-Za-z0-9+/=]{16,}+)++ (?:\s[A-Za-z0-9+/=]++\Z)?  # cut short
    )""",
    re.VERBOSE,
)
_VENDOR_TOKEN = re.compile(
    r"""(?<![A-Za-z0-9])(?:
        (?:gh[pousr]|hf|npm|dop_v1|shp(?:at|ss|ca|pa)|whsec|lin_api|sq[pau]|gsk|[sr]k_(?:live|test))_[A-Za-z0-9]{16,}+
      | (?:github_pat_|gl(?:pat|rt|dt|ptt)-|xox[abeprs]-|xapp-|dckr_pat_|GOCSPX-|pypi-Ag|ya29\.|hvs\.)[\w-]{10,}+
      | (?:sk-|AIza|ATATT|ATBB|dapi)(?=[\w-]{0,60}\d)[\w=-]{20,}+
      | (?:AKIA|ASIA)[A-Z0-9]{16}
      | (?:bot)?\d{8,10}:AA[\w-]{30,}+                                    # Telegram
      | SG\.[\w-]{16,64}\.[\w-]{16,}+
      | eyJ[\w-]{12,}+(?:\.[\w-]++){0,4}                                  # a JSON web token
      | (?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{10,}+)
    )""",
    re.VERBOSE,
)
_VENDOR_HINTS = "_ - aiza atatt atbb dapi akia asia sg. eyj ya29 hvs. hooks :aa"
_AUTHORIZATION = re.compile(
    r"""(?:authorization["']?\ ?[:=]\ ?["']?(?:bearer|basic|token|negotiate|ntlm|api-?key)|\bbearer)
    \ +([\w.~+/=-]{3,}[\w=])""",
    re.VERBOSE | re.IGNORECASE,
)
_COOKIE = re.compile(r"""(?i)\bcookie["']?: ?["']?([\w.-]{1,80}=[^\s;"']++(?:; ?[\w.-]{1,80}=[^\s;"']*+)*+)""")
_LOGIN = re.compile(
    r"""://([^\s/:@\[]{0,100}:[^\s/]{1,200}|[\w-]{20,200})@(?=[\w\[])     # in an address
      | \bcurl\ [^\n]{0,200}?(?<=\ )(?:-u|--user)\ ["']?([^\s:"']{1,100}:[^\s"']++)
      | \bmysql\w{0,5}\ [^\n]{0,200}?(?<=\ )-p(\S++)
      | \bsshpass\ -p\ ?(\S++)""",
    re.VERBOSE,
)

_PASSWORD = r"pass(?:wor[dt]|wd|phrase|code)|pwd|(?<![a-z])pass(?! [^=:])|(?:key|store)pass"
_CREDENTIAL = (
    rf'(?:{_PASSWORD}|secret|token|credentials?|authorization|(?<=["_?&])auth|jsessionid|phpsessid'
    r"|(?:api|access|secret|private|account|auth|app|client|licen[cs]e|signing|encryption|master|subscription)"
    r"[ _.-]?key(?:[_.-]?(?:id|base))?|(?<=[?&])(?:key|sig)|(?<=[?&-])signature)"
)
_UNQUOTED = (
    r"""(?:[^\s"'<&;,.)\\]"""
    r"""|[&;,](?=[^\s"'])(?![\w -]{1,30}=)"""  # unless the next setting starts here
    r"""|[.)](?=[^\s"'])|\\(?!["n]))++"""
)
_VALUE = rf"""(?:"([^"\n]{{0,300}}[^"\n\\])\\?"|'([^'\n]{{1,300}})'|({_UNQUOTED}))"""
_SIGN = r"[ \t]{0,8}(?:=>|:=|=(?!=)|:(?!:)(?:\*{1,2}(?= ))?)[ \t]{0,8}"  # asterisks end bold type
_SETTING = re.compile(rf"""{_CREDENTIAL}(?:\\?["']|\*{{1,2}})?(?P<sign>{_SIGN})\\?{_VALUE}""", re.I)
# A name and a value in fields of their own, as in XML, Kubernetes and a browser's log of requests.
_NAMED_VALUE = re.compile(rf"""{_CREDENTIAL}["']?,?\s{{1,40}}"?value"?(?P<sign>{_SIGN}){_VALUE}""", re.I)
# Any other key, or a sign-in code, is known by its long value of letters and digits.
_LONG_KEY = re.compile(
    rf"""(?i:[_-]key|[?&]code)["']?{_SIGN}["']?((?=[\w+/-]{{0,40}}\d)[A-Za-z0-9+/]{{20}}[\w+/=-]*+)"""
)
_OPTION = re.compile(rf"(?<!\S)--?[\w-]{{0,30}}?{_CREDENTIAL}(?P<sign> )(?!-){_VALUE}", re.I)
_SENTENCE = re.compile(rf"\b(?:{_PASSWORD}|token|(?:api|secret) key)(?: (?:is|was|shall be|must be))? {_VALUE}", re.I)
_ELEMENT = re.compile(rf"{_CREDENTIAL}(?:>|</name>\s{{0,40}}<value>)([^\s<>]{{1,300}})</", re.I)
_CREDENTIAL_HINTS = "pass pwd secret token credential auth sess key sig"
_NO_VALUE = re.compile(
    r"""(?ix) null|none|nil|true|false|yes|no|undefined|required|optional|empty|missing|invalid|expired|string|str
    | bearer|basic|token|negotiate|ntlm|api-?key|\W+|\d{1,3}|0x[\da-f]{1,16}|\$\{?[a-z_.]+\}?
    | option|flag|argument|parameter|(?:self|this|process|config|settings|args|req|request)\.[a-z_.]+
    | [\[{<(%/].*|[\w.]+[(\[].*"""
)
_CODE_NAME = re.compile(r"[A-Za-z_]+(?:\.[A-Za-z_]+)+|[a-z]+(?:[A-Z][a-z]+)+")

_EMAIL = re.compile(
    r"(?<![\w.+%-])(?:\w[\w.+-]{0,30}['’])?[\w.+%-]{1,64}?(?:@|%40| ?[\[(]at[\])] ?)"
    r"(?P<host>(?:[\w-]{1,63}(?:\.| ?[\[(]dot[\])] ?)){1,8}[^\W\d_]{2,24})(?![^\W_])"
)
_NO_HOST = re.compile(  # a file, a version or an attribute
    r"\.(?:png|jpe?g|gif|svg|webp|[cm]?jsx?|tsx?|java|html|json|service|socket|jar)$|^v?\d+\.\d+\.|^self\.(?!com$)"
)
_HOME = re.compile(
    r"""(?: (?:(?<![\w/.~@-])|(?<=file://)|(?<=-[IL])|(?<=\\n)|(?<=\.\.\.))
            (?:(?:/[\w.-]{1,30}){0,3}?/home|(?:/mnt|/cygdrive)?(?:/[a-z])?/Users|/Volumes/[\w ]{1,30}/Users)/
          | (?:[A-Za-z]:[\\/]{1,4}|\\)(?i:users|documents\ and\ settings|home)[\\/]{1,4}
        )
        (?!(?:Shared|Public|Default)\b)
        ( \w[\w.'’@-]{0,40}(?:(?:\ |%20)[^\W\d][\w.'’-]{0,40}){1,2}(?=\\)
        | [A-Z][\w.'’-]{0,40}(?:(?:\ |%20)[A-Z][\w.'’-]{0,40}){1,2}(?=/)
        | \w(?:[\w.@~-]{0,60}\w)?
        )""",
    re.VERBOSE,
)

# `~pat/`, but not the `@import "~bootstrap/..."` of style sheets.
_TILDE_HOME = re.compile(r"""(?<![\w~.-])(?<!import ["'])(?<!use ["'])(?<!url\()~([^\W\d](?:[\w.-]{0,30}\w)?)(?=/)""")
# A login as shells and ssh show it. The host goes too, since it is often named after its owner.
_ACCOUNT = r"(?<![\w.$@/%+-])(?!git@)[^\W\d][\w.-]{0,31}@(?:[^\W\d][\w.-]{0,62}|\d{1,3}(?:\.\d{1,3}){3})"
_LOGIN_AT_HOST = re.compile(
    rf"""({_ACCOUNT})(?: :(?!//) | 's\ password | \ (?:~|MINGW) | \ [^\s\]]{{1,80}}(?:\][$\#]|\ %\ ) )
      | \b(?:ssh|sftp|mosh|ssh-copy-id)\ (?:-\w{{1,9}}\ (?:[^\s@-][^\s@]{{0,80}}\ )?){{0,6}}({_ACCOUNT})""",
    re.VERBOSE,
)
_NO_MACHINE = re.compile(r"sha\d+|npm|workspace|file|link|patch|github|latest|next|v\d[\w.-]*|[\da-f]{5,16}")


def _value(found: re.Match[str]) -> str:
    return found[found.lastindex or 0]


def _is_random(value: str) -> bool:
    """Whether a value is unlike a word or a name from code."""
    is_word = value.replace("-", "", 1).isalpha() and len(value) < 16 and (value.islower() or value.istitle())
    return not is_word and not _CODE_NAME.fullmatch(value)


def _is_credential(found: re.Match[str]) -> bool:
    return found[0].lower().startswith("authorization") or _is_random(_value(found))


def _is_setting(found: re.Match[str]) -> bool:
    """Tell `token=abc` and `password: abc` from prose, such as "Invalid token: please sign in"."""
    value = _value(found)
    if _NO_VALUE.fullmatch(value):
        return False
    is_quoted = found[0].endswith(("'", '"'))
    if is_quoted or found["sign"] in ("=", " "):
        return True
    stands_alone = found.string[found.end() : found.end() + 1] in ("", "\n", "\r", ",", ";")
    if not re.match("token|credential|auth", found[0], re.I):  # these also start messages, as in "bad token: name"
        return stands_alone or _is_random(value)
    return len(value) >= 6 and _is_random(value)


def _is_spelt_out(found: re.Match[str]) -> bool:
    """In a sentence, only a mix of letters and digits, or a password in quotation marks, is the secret itself."""
    value = _value(found)
    if re.match(rf"""(?:{_PASSWORD}) [\w ]+ ["']""", found[0], re.I):
        return not _NO_VALUE.fullmatch(value)
    is_mixed = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    is_measure = re.fullmatch(r"[\d.-]+\+?-?[A-Za-z]+|[A-Z]+-\d+", value)
    return bool(is_mixed) and len(value) >= 6 and not is_measure and not _NO_VALUE.fullmatch(value)


def _is_login(found: re.Match[str]) -> bool:
    """Tell `pat@laptop:` from a stack frame, a Java object, and a package or image at some version."""
    host = _value(found).partition("@")[2]
    is_frame = re.match(r":\d+:\d", found.string[found.end() - 1 : found.end() + 12])
    is_address = host[0].isdigit() and host != "0.0.0.0"  # where a server listens, and nobody logs in
    return is_address or not (is_frame or _NO_HOST.search(host) or _NO_MACHINE.fullmatch(host))


def _find_addresses(text: str, lowered: str) -> Iterator[Secret]:
    if any(hint in lowered for hint in ("@", "%40", "[at]", "(at)")):
        for found in _EMAIL.finditer(text):
            # `icon@2x.png`, `render@main.js` and `git@host` only look like addresses.
            if not _NO_HOST.search(found["host"]) and not found[0].startswith(("git@", "this@")):
                yield Secret(*found.span(), "email")


_RULES = [
    _Rule("key", "private", _PRIVATE_KEY),
    _Rule("token", _VENDOR_HINTS, _VENDOR_TOKEN),
    _Rule("secret", "authorization bearer", _AUTHORIZATION, _is_credential),
    _Rule("secret", "cookie", _COOKIE),
    _Rule("secret", "@ curl mysql sshpass", _LOGIN),
    _Rule("secret", _CREDENTIAL_HINTS, _SETTING, _is_setting),
    _Rule("secret", "value", _NAMED_VALUE, _is_setting),
    _Rule("secret", "key code=", _LONG_KEY),
    _Rule("secret", _CREDENTIAL_HINTS, _OPTION, _is_setting),
    _Rule("secret", _CREDENTIAL_HINTS, _SENTENCE, _is_spelt_out),
    _Rule("secret", "</", _ELEMENT, lambda found: not _NO_VALUE.fullmatch(found[1])),
    _Rule("user", "home users settings", _HOME),
    _Rule("user", "~", _TILDE_HOME),
]
_ANY_HINT = re.compile("|".join(sorted({re.escape(hint) for rule in _RULES for hint in rule.hints.split()})))
_LOGINS = _Rule("user", "@", _LOGIN_AT_HOST, _is_login)


def _find_all(text: str, bare_numbers: bool) -> list[Secret]:
    lowered = text.lower()
    rules = _RULES if _ANY_HINT.search(lowered) else []  # most short texts have none
    found = [secret for rule in rules for secret in rule.find(text, lowered)]
    found += _find_addresses(text, lowered)
    found += _LOGINS.find(text, lowered)  # after addresses, so that what is both is called an address
    found += [Secret(start, end, "phone") for start, end in find_phone_numbers(text, bare_numbers)]
    return found


def find_secrets(text: str, bare_numbers: bool = False) -> list[Secret]:
    """The secrets of a text, in order; those that overlap are joined. `bare_numbers` is as in `find_phone_numbers`."""
    found = _find_all(text, bare_numbers)
    if decoded := unescaped(text):
        plain, places = decoded
        found += [Secret(places[one.start], places[one.end], one.kind) for one in _find_all(plain, bare_numbers)]
    joined: list[Secret] = []
    for secret in sorted(found, key=lambda secret: secret.start):
        if joined and secret.start < joined[-1].end:
            joined[-1] = Secret(joined[-1].start, max(joined[-1].end, secret.end), joined[-1].kind)
        else:
            joined.append(secret)
    return joined
