"""Sessions as other agents write them."""

import json


def claude_line(key, parent, content, kind="user", reply=None, **more):
    message = {"role": kind, "content": content} | ({"id": reply} if reply else {})
    known = {"uuid": key, "parentUuid": parent, "sessionId": "s1", "timestamp": "2026-03-01T10:00:00Z"}
    return {"type": kind, "message": message, **known, **more}


def write_lines(file, records):
    file.write_text("".join(json.dumps(record) + "\n" for record in records))
    return file
