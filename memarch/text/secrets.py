"""Finding secrets by their values. The word "password" alone is no secret."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from memarch.text.sentences import Span, replace_spans
from memarch.text.words import CJK, is_stop_word

MASK = "[secret]"

_BY_FORM = re.compile(
    r"""
    -----BEGIN[A-Z ]{0,30}PRIVATE\ KEY[A-Z ]{0,10}-----
      (?:(?:\s|\\n)*+(?:[A-Za-z0-9+/=]{8,}+|[\w-]+:\ \S+(?=\n)))*+(?:[\sA-Za-z0-9+/=\\]{0,20}-----END[A-Z ]{0,50}-----)?
    | (?<![A-Za-z0-9_-])(?:
        (?:sk|rk)[-_](?=[\w-]{0,200}[\dA-Z])[\w-]{12,}
      | (?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|xapp-|nvapi-|gsk_|hf_|npm_|pypi-|whsec_|shpat_|dop_v1_)
        (?=[\w-]{0,200}[\dA-Z])[\w-]{12,}
      | (?:AKIA|ASIA)[A-Z0-9]{12,}
      | AIza[\w-]{20,}
      | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*
      | \d{8,10}:AA[\w-]{30,}
      | \d{3}-\d{2}-\d{4}(?![\w-])
    )
    | (?<=hooks\.slack\.com/services/)[\w/]+
    """,
    re.VERBOSE | re.ASCII,
)
_IN_ADDRESS = re.compile(r"://[^\s:/@]{0,100}:([^\s/@]{1,200})@|\b(?:Bearer|Basic) (?=\S{0,200}\d)([\w.~+/=-]{12,})")
_LINE = re.compile(".+")
_CARD = re.compile(r"[2-6](?<![A-Za-z0-9.-].)\d{3}(?:[ -]?\d){11,15}(?![A-Za-z0-9-])")
_LONG_RUN = re.compile(r"(?<![A-Za-z0-9+/_=.-])[A-Za-z0-9+_-]{32,}={0,2}")

# A password may be any word. The other labels also have everyday meanings, so their value must look like one.
_LABEL = re.compile(
    r"""(?<![a-z])(?:
        (?P<password>pass(?:word|wd|phrase|code)|pwd?|contrase[ñn]a|(?:seed|recovery)\ phrase|mnemonic)
      | (?P<code>pin(?:[ -](?:code|number))?|cvv|cvc|otp|ssn|clave|geheimzahl|combination|login|credentials?
          |(?:security|access|recovery|backup|door|alarm|gate|safe|2fa|verification|unlock|entry)\ codes?
          |(?:social\ security|passport|card|account|routing)\ number|iban)
      | (?P<key>(?:api|access|auth)?(?:key|token)|secret|schl[üu]ssel)
    )(?![a-z])
    | (?P<password2>passwort|kennwort|密码|口令|パスワード)
    | (?P<code2>验证码|卡号|身份证号码?) | (?P<key2>密钥|秘钥|令牌)""",
    re.VERBOSE,
)
_OF_WHAT = re.compile(
    r"(?: (?:for|to|of|on|at|de|del|para|für|vom|zum|von)(?: [^\s:=]{1,40}){1,5}?)(?=:| (?:is|to|es|ist|lautet) )"
)
_VALUE = re.compile(
    rf"""["'`*]{{0,2}}
    (?P<link>\ {{0,3}}(?:[:=：]|是|为|改成了?|は)\ {{0,3}}
      |(?:\ (?:(?:\w+\ ){{0,2}}(?:changed|set|reset)\ to|is|was|are|to|es|ist|lautet)|'s)
       (?:\ (?:now|still|just|ahora|jetzt))?:?\ |\ )
    (?:["'`“](?P<quoted>[^"'`”\n]{{3,200}})["'`”]
      |(?P<bare>(?:\d{{2,6}}[ -]){{1,6}}\d{{2,6}}\b|[^\s"`，。{CJK}]{{3,200}}))""",
    re.VERBOSE | re.IGNORECASE,
)
_PLAIN_WORDS = re.compile(
    r"(?:=|: | (?:is|es|ist|lautet):? )([^\W\d_]{3,40}(?:[ -][^\W\d_]{2,40}){0,23}?)(?=[.,;!]?(?:$|\n)|[.,;!] | and )",
    re.IGNORECASE,
)
_DESCRIBES_A_PASSWORD = re.compile(
    r"\w+(?:ed|ing|ly|ble)|strong|weak|long|short|wrong|right|correct|incorrect|invalid|valid|safe|secure|insecure|"
    r"unique|empty|blank|optional|mandatory|old|new|fine|good|bad|easy|hard|simple|kept|hidden|reset|set|sent|"
    r"written|lost|forgotten|unknown|different|always|never|still|password|str|string|none|null|true|false|"
    r"muy|segura|incorrecta|sehr|sicher|falsch|nicht",
    re.IGNORECASE,
)
# Says where a secret is kept, or stands in for one.
_REFERENCE = re.compile(
    r"\$[A-Z_]+|\$[{(].*|[<{\[].*[>}\]]|\{\{.*|[~/]\S*/\S*|\w+://.*|[A-Z]+(?:_[A-Z]+)+|[*•]+"
    r"|[a-z_]+(?:\.[A-Za-z_]+)+(?:[(\[].*)?|[a-z_]+[(\[].*"
)


def redact(text: str, known: Sequence[str] = (), *, keep_lines: bool = False) -> str:
    """Mask every secret in the text, and any of the `known` values. With `keep_lines`, line numbers stay true."""
    for value in known:
        text = text.replace(value, MASK)
    spans = _secret_spans(text)
    if keep_lines:
        spans = (line.span() for span in spans for line in _LINE.finditer(text, *span))
    return replace_spans(text, spans, MASK)


def holds_secret(text: str) -> bool:
    """Whether the text holds a secret, or held one before it was masked."""
    return MASK in text or next(_secret_spans(text), None) is not None


def note_key(known: list[str], key: str | None) -> None:
    """Add a key to those that are masked. Masking a placeholder such as "ollama" would mask that word everywhere."""
    if key and len(key) >= 12 and key not in known:
        known.append(key)


def masked(key: str) -> str:
    """Enough of a key to recognise it by."""
    return f"…{key[-4:]}" if len(key) >= 16 else "…"


def _secret_spans(text: str) -> Iterator[Span]:
    yield from (match.span() for match in _BY_FORM.finditer(text))
    for match in _IN_ADDRESS.finditer(text):
        group = 1 if match[1] else 2
        if not _REFERENCE.fullmatch(match[group]):
            yield match.span(group)
    yield from (match.span() for match in _CARD.finditer(text) if _passes_luhn(match[0]))
    yield from (match.span() for match in _LONG_RUN.finditer(text) if _looks_random(match[0]))
    # Lowering is several times quicker than a search that ignores case. Only İ would change the text's length.
    for label in _LABEL.finditer(text.replace("İ", "i").lower()):
        kind = str(label.lastgroup).rstrip("2")
        of_what = _OF_WHAT.match(text, label.end())  # "the password for the router is …"
        for start in {label.end(), (of_what or label).end()}:
            if span := _odd_value(text, start, kind) or (kind == "password" and _plain_password(text, start)):
                yield span


def _odd_value(text: str, start: int, kind: str) -> Span | None:
    match = _VALUE.match(text, start)
    if not match:
        return None
    group = "quoted" if match["quoted"] else "bare"
    value = match["quoted"] or match["bare"].rstrip(".,;)'")
    if _is_secret_value(value, kind, linked=match["link"] != " ", quoted=group == "quoted"):
        return match.start(group), match.start(group) + len(value)
    return None


def _plain_password(text: str, start: int) -> Span | None:
    """A password of ordinary words, as opposed to a description of one."""
    match = _PLAIN_WORDS.match(text, start)
    if not match:
        return None
    parts = match[1].lower().split()
    if any(map(is_stop_word, parts)):
        return None
    is_phrase = len(parts) >= 4 or (len(parts) == 3 and not _DESCRIBES_A_PASSWORD.fullmatch(parts[0]))
    is_word = len(parts) == 1 and not _DESCRIBES_A_PASSWORD.fullmatch(parts[0].split("-")[-1])
    return match.span(1) if is_word or is_phrase else None


def _is_secret_value(value: str, kind: str, *, linked: bool, quoted: bool) -> bool:
    if len(value) < 3 or _REFERENCE.fullmatch(value):
        return False
    has_digit = any(map(str.isdigit, value))
    if kind == "key":
        return (has_digit and len(value) >= (10 if linked else 16) and " " not in value) or _looks_random(value)
    if kind == "code":
        return has_digit and (linked or len(value) >= 4) and not re.fullmatch(r"\d{1,2}[.:]\d+\S*|\d+%", value)
    is_odd = has_digit or re.search(r"[!@#$%^&*_+]", value) is not None
    return (quoted or is_odd) if linked else is_odd and len(value) >= 6


def _looks_random(run: str) -> bool:
    """Random keys switch between upper case, lower case and digits far more often than names do."""
    classes = ["d" if char.isdigit() else "u" if char.isupper() else "l" for char in run if char.isalnum()]
    return len(set(classes)) == 3 and sum(a != b for a, b in pairwise(classes)) > 0.45 * len(run)


def _passes_luhn(number: str) -> bool:
    digits = [int(char) for char in reversed(number) if char.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
