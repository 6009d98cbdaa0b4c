"""The JSON-LD contexts that are known by their address, so that nothing is fetched."""

import json
import re

_SCHEMA_ORG = re.compile(r"https?://(www\.)?schema\.org(/|/docs/jsonldcontext\.json(ld)?)?")
# What schema.org's context says of every term. It also makes addresses of some texts.
_VOCABULARY = "http://schema.org/"
_CONTEXT = json.dumps({"@vocab": _VOCABULARY, "schema": _VOCABULARY, "id": "@id", "type": "@type"})
_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"?|[][{},]')


def with_known_contexts(text: str) -> str:
    """JSON-LD with schema.org's context in place of its address. Lines keep their numbers."""
    if "schema.org" not in text:
        return text
    holders = [False]  # for each open bracket, whether what is now in it is a context

    def replaced(token: re.Match[str]) -> str:
        if token[0] in "[{":
            holders.append(token[0] == "[" and holders[-1])
            lists.append(token[0] == "[")
        elif token[0] in "]}" and len(holders) > 1:
            holders.pop()
            lists.pop()
        elif token[0] == ",":
            holders[-1] &= lists[-1]
        elif holders[-1] and _SCHEMA_ORG.fullmatch(token[0].strip('"').replace("\\/", "/")):
            return _CONTEXT
        elif token[0] == '"@context"' and not lists[-1]:
            holders[-1] = True
        return token[0]

    lists = [False]
    return _TOKEN.sub(replaced, text)
