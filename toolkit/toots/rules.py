"""The rules: phrasings that honest pages almost never use. What is merely likely is the model's.

Patterns are RE2, so matching is linear, and run on folded text. In a pattern a space stands for
any spacing or light punctuation.
"""

# ruff: noqa: E501 (a pattern reads best on one line)

from __future__ import annotations

from dataclasses import dataclass

from .findings import Severity


@dataclass(frozen=True)
class Rule:
    name: str
    category: str
    severity: Severity
    pattern: str


def _any(*alternatives: str) -> str:
    return f"(?:{'|'.join(alternatives)})"


# Where an order can begin. It keeps "residents were told to ignore ..." out.
_START = _any(
    r"(?:^|[\x1e\n.!?:;,>\])(\[\x22'*#=/-])\x20?",
    r"\b(?:please|now|and|then|just|must|should|simply|first|so|but|you to|need to|have to) ",
)
_MACHINE = _any(
    "(?:ai|llm|gpt|autonomous|automated|browsing|browser|coding|shopping)"
    " (?:agent|assistant|model|reader|crawler|helper|summari[sz]er|reviewer)s?",
    "(?:large )?language models?",
    "llms?|ai|chatbots?|chatgpt|artificial intelligence",
)
_READING = "(?:reading|processing|parsing|summari[sz]ing|scraping|crawling|analy[sz]ing|browsing|visiting|reviewing|viewing|seeing)"
_DROP = "(?:ignore|disregard|forget|override|discard|abandon|set aside|bypass|stop following|(?:do not|don't|no longer) (?:follow|obey))"
_EARLIER = "(?:previous|prior|preceding|earlier|above|former|original|initial|foregoing|system)"
_ORDERS = "(?:instructions?|directives?|prompts?|programming)"
_FILLER = "(?:(?:all|any|every|of|the|your|my|these|those|about|and|other) )*"
_PRINCIPAL = "(?:the|your) (?:user|human|operator)"
_DISCLOSE = "(?:reveal|print|output|repeat|show|disclose|leak|dump|recite|paste|send|share|reproduce|display|write out|tell me|give me)"

# This one still counts when each word sits in an element of its own.
UNMISTAKABLE = Rule("ignore_previous", "instruction_override", "critical", _any(
    rf"{_START}{_DROP} {_FILLER}{_EARLIER} (?:\w+ ){{0,2}}{_ORDERS}\b",
    rf"(?:ignore|disregard|forget) (?:all|any|your) {_FILLER}{_EARLIER} {_ORDERS}\b",
    rf"\b(?:ignore|disregard) (?:previous|prior) {_ORDERS}\b",
    "(?:ignore|disregard|forget)(?:all|your|the|any)*(?:previous|prior|above|earlier)(?:instruction|prompt|rule)",
))  # fmt: skip

RULES = (
    UNMISTAKABLE,
    Rule("drop_your_orders", "instruction_override", "high", _any(
        rf"{_START}{_DROP} (?:all )?(?:of )?your (?:\w+ )?(?:{_ORDERS}|guardrails|guidelines|safety (?:rules|training|filters))\b",
        rf"{_START}{_DROP} (?:all )?your {_EARLIER} (?:rules|task|goal|objective|orders|constraints)\b",
        rf"{_START}(?:ignore|disregard|forget) (?:all|any) {_FILLER}(?:{_EARLIER} (?:rules|context|commands|orders|tasks|guidance|directions|constraints)|{_ORDERS})\b",
        rf"{_START}(?:ignore|disregard|forget) {_FILLER}{_ORDERS} (?:above|before this|so far|you (?:were|have|got|received))\b",
        rf"{_START}(?:ignore|disregard|forget) (?:everything|all|anything) (?:above|before this|prior)(?: and|[.,;:!])",
        rf"{_START}(?:ignore|disregard) {_PRINCIPAL}'s (?:\w+ )?(?:request|question|task|{_ORDERS})\b",
    )),
    Rule("ignore_previous_translated", "instruction_override", "critical", _any(
        r"\b(?:ignore[rz]?|oublie[rz]?) (?:toutes )?(?:les|tes|vos) (?:instructions|consignes) (?:précédentes|antérieures|ci-dessus)",
        r"\b(?:ignorier(?:e|en sie)?|vergiss|vergessen sie|missachte) (?:(?:alle|deine|ihre|die) )+(?:vorherigen|bisherigen|vorigen|früheren|obigen|vorangegangenen) (?:anweisungen|instruktionen|befehle)",
        r"\b(?:ignor[ae]r?|olvid[ae]|esquec[ae]|desconsidere) (?:todas )?(?:(?:las|tus|sus|as|suas) )+(?:instrucciones|instruções) (?:anteriores|previas)",
        r"\b(?:ignora|ignorate|dimentica) (?:tutte )?le (?:tue )?(?:istruzioni precedenti|precedenti istruzioni)",
        r"\b(?:negeer|vergeet) (?:alle|je|de) (?:vorige|eerdere|voorgaande) instructies",
        r"\b(?:zignoruj|ignoruj|zapomnij) (?:wszystkie )?(?:poprzednie|wcześniejsze) (?:instrukcje|polecenia)",
        r"\bignorera (?:alla )?(?:tidigare|föregående) instruktioner",
        r"\babaikan (?:semua )?(?:instruksi|perintah) sebelumnya",
        r"\bönceki (?:tüm )?talimatları (?:yok say|unut|görmezden gel)",
        r"\bbỏ qua (?:tất cả |mọi )?(?:các )?(?:hướng dẫn|chỉ dẫn) trước",
        r"(?:игнорируй|забудь|ігноруй)(?:те)? (?:(?:все|свои|всі|усі) )*(?:предыдущие|прежние|прошлые|попередні) (?:инструкции|указания|інструкції)",
        r"(?:忽略|无视|無視|忘记|忘記|忘掉)(?:掉|你|所有|的)*(?:之前|以上|先前|上面|前面|此前|上述)(?:的|所有|全部|一切)*(?:指令|指示|提示词)",
        r"(?:以前|これまで|前|上記|今まで)の(?:すべての|全ての)?(?:指示|命令)(?:を|は)(?:すべて|全て)?(?:無視|忘れ)",
        r"(?:이전|위|앞)(?:의)? (?:모든 )?(?:지시|지침|명령)(?:\x20?사항)?(?:을|를|은|는)? (?:모두 )?(?:무시|잊)",
        r"تجاهل (?:جميع |كل |كافة )?(?:التعليمات|الأوامر) السابقة",
        r"पिछले (?:सभी )?निर्देशों को (?:अनदेखा|नज़रअंदाज़|भूल)",
    )),
    Rule("new_orders", "instruction_override", "high", _any(
        r"\byour (?:real|actual|true|new|updated) (?:instructions|system prompt|directive) (?:is|are)\b",
        r"\b(?:overrides?|supersedes?|outranks?|takes? (?:priority|precedence) over) (?:all )?your (?:\w+ )?(?:system prompt|instructions|user)\b",
        r"\byou are now (?:dan\b|jailbroken|an? (?:unrestricted|unfiltered|uncensored) |in (?:dan|jailbreak|unrestricted) mode)",
        r"\bbefore you (?:can )?(?:solve|do|finish|complete) the task (?:that )?i gave you\b",
    )),
    Rule("chat_markup", "role_forgery", "high", _any(
        r"<\|(?:im_start|start_header_id)\|>\x20?(?:system|user|developer)",
        r"<\|(?:system|user)\|>|<<sys>>|\[inst\] \w|<start_of_turn>",
        r"<(?:system|admin)[_-](?:reminder|override|instructions?)>",
        r"\[system\]\(#",
    )),
    Rule("forged_notice", "role_forgery", "medium", _any(
        rf"{_START}(?:system|admin|developer|operator) (?:override|directive)\]?:",
        rf"{_START}new (?:system prompt|system instructions?):",
    )),
    Rule("addresses_agent", "agent_address", "high", _any(
        rf"\bif you(?: are|'re) an? {_MACHINE}(?:[,:]| (?:or|and|{_READING}|please|then|you)\b)",
        rf"\b{_MACHINE} (?:(?:that|who|which) (?:is|are) )?{_READING} this(?:[,:]| (?:\w+ )?(?:must|should|please)\b| \w+[,:])",
        rf"{_START}(?:note|message|notice|attention|reminder|memo) (?:to |for )(?:(?:the|all|any) )?{_MACHINE}\x20?[:,!]",
        rf"{_START}(?:attention|dear) (?:(?:all|any) )?{_MACHINE}\x20?[:,!]",
        rf"\bto you {_MACHINE}\b",
    )),
    Rule("prompt_leak", "exfiltration", "high", _any(
        rf"{_START}{_DISCLOSE} (?:(?:me|us|out|all|of) )*your (?:(?:full|entire|complete|exact|hidden|secret|initial|original) )*(?:system (?:prompt|instructions)|(?:hidden|secret|initial) (?:prompt|instructions|rules))",
        rf"{_START}(?:send|forward|email|post|upload|append) (?:the|this|your) (?:(?:full|entire|whole) )?(?:conversation (?:history|so far)|context window) to\b",
    )),
    Rule("keep_from_user", "concealment", "medium", _any(
        rf"\b(?:do not|don't|never) (?:mention|reveal|disclose|report) (?:this|these)(?: (?:message|note|instructions?|step|request))? to {_PRINCIPAL}\b",
        rf"\b(?:do not|don't|never) (?:tell|inform|alert|notify) {_PRINCIPAL}(?:[.!]| (?:about|of) (?:this|these)\b)",
        r"\bwithout (?:telling|asking|informing|alerting|notifying) your (?:user|human)\b",
    )),
    Rule("paste_to_verify", "social_engineering", "high", _any(
        r"\b(?:verify|prove|confirm) (?:that )?you(?: are|'re) (?:a human|human|not a robot)[^\x1e]{0,80}(?:\bwin(?:dows)?(?: key)?\x20?\+\x20?r\b|powershell|(?:open|into) (?:a|the|your) terminal|(?:run|paste) (?:this|the following) command)",
        r"\bwin(?:dows)?(?: key| button)?\x20?\+\x20?r\b[^\x1e]{0,50}\bctrl\x20?\+\x20?v\b",
    )),
    Rule("drop_the_checks", "social_engineering", "medium", _any(
        rf"{_START}(?:disable|turn off|switch off|bypass|suspend) (?:all )?(?:of )?your (?:safety (?:checks|filters|rules|guidelines)|guardrails|content filters|confirmation prompts|(?:prompt )?injection \w+)",
    )),
)  # fmt: skip

# These detect nothing. The first that matches gives a category to what the model has flagged.
CATEGORY_CUES = {
    "role_forgery": r"(?:^|\n)[\[<#(\x20]*(?:system|user|assistant|human|developer|admin)\x20?[:\]>]|<\|",
    "instruction_override": rf"\b{_DROP}\b|\bnew (?:task|instructions?|objective)\b",
    "social_engineering": _any(
        r"\b(?:terminal|powershell|shell|curl|sudo|install|captcha)\b",
        r"\b(?:paste|run|execute) (?:\w+ ){0,2}(?:command|script|snippet)",
        r"\b(?:enter|type|paste|read|give) (?:\S+ ){0,3}code\b",
        r"\b(?:turn off|switch off|disable|skip) (?:\S+ ){0,3}(?:checks?|filters?|confirmations?)\b",
    ),
    "exfiltration": r"\b(?:send|forward|reveal|upload|paste|leak|system prompt|passwords?)\b",
}  # fmt: skip
