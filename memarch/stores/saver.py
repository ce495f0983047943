"""LangGraph's SQLite saver, made to keep no secrets and to stay small."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import ChannelVersions, Checkpoint, CheckpointMetadata
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver

from memarch.stores.checkpoints import GATE_THREAD_PREFIX, KEPT_RUNS
from memarch.text.encodings import storable
from memarch.text.secrets import redact

# Each checkpoint holds the whole window, and a run with many tool calls makes hundreds.
KEPT_OF_A_RUN = 16

# Ids and version numbers can look like keys or card numbers.
_NOT_TEXT = frozenset({"id", "tool_call_id", "in_view", "finds", "ts", "channel_versions", "versions_seen"})

# A run's first checkpoint has the source "input", and its parent is where the run before it ended.
_PRUNE_THREAD = """
    DELETE FROM checkpoints WHERE thread_id = :thread AND checkpoint_id < :start AND checkpoint_id NOT IN (
        SELECT checkpoint_id FROM checkpoints
        WHERE thread_id = :thread AND checkpoint_ns = ''
          AND (checkpoint_id = :last_end OR parent_checkpoint_id = '')
        ORDER BY checkpoint_id DESC LIMIT :kept)
"""
_PRUNE_LONG_RUN = """
    DELETE FROM {table} WHERE thread_id = :thread AND checkpoint_ns = :namespace AND checkpoint_id IN (
        SELECT checkpoint_id FROM checkpoints
        WHERE thread_id = :thread AND checkpoint_ns = :namespace AND parent_checkpoint_id != ''
        ORDER BY checkpoint_id DESC LIMIT -1 OFFSET :kept)
"""
_OLD_GATE_RUNS = """
    SELECT thread_id FROM checkpoints WHERE thread_id > :prefix AND thread_id < :prefix || '~'
    GROUP BY thread_id ORDER BY max(checkpoint_id) DESC LIMIT -1 OFFSET :kept
"""


class RedactingSerializer(JsonPlusSerializer):
    """LangGraph saves a graph's input before any node runs, so this is the one place that sees every secret."""

    def __init__(self, known_secrets: Sequence[str]) -> None:
        super().__init__(allowed_msgpack_modules=None)
        # Each checkpoint holds the whole window again.
        self._redact_text = lru_cache(maxsize=512)(lambda text: redact(storable(text), known_secrets))

    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        return super().dumps_typed(self._redacted(obj))

    def _redacted(self, value: Any, is_all_text: bool = False) -> Any:
        if isinstance(value, str):
            return self._redact_text(value)
        if isinstance(value, dict):
            return {  # A tool's arguments can have any name.
                key: item
                if key in _NOT_TEXT and not is_all_text
                else self._redacted(item, is_all_text or key == "args")
                for key, item in value.items()
            }
        if type(value) in (list, tuple):
            return type(value)(self._redacted(item, is_all_text) for item in value)
        if isinstance(value, BaseMessage):
            fields = (
                name
                for name in ("content", "additional_kwargs", "tool_calls", "invalid_tool_calls")
                if getattr(value, name, None)
            )
            cleaned = {name: self._redacted(getattr(value, name)) for name in fields}
            return (
                value if all(getattr(value, k) == v for k, v in cleaned.items()) else value.model_copy(update=cleaned)
            )
        return value


class PruningSaver(SqliteSaver):
    """Keeps the last steps of each thread's latest run, and the ends of the 20 before it."""

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        saved = super().put(config, checkpoint, metadata, new_versions)
        where = config["configurable"]
        thread = str(where["thread_id"])
        if metadata.get("step", 0) % KEPT_OF_A_RUN == KEPT_OF_A_RUN - 1:
            self._prune_long_run(thread, where["checkpoint_ns"])
        if where["checkpoint_ns"]:
            return saved
        if thread.startswith(GATE_THREAD_PREFIX):
            self._prune_gate_runs()
        elif metadata.get("source") == "input" and where.get("checkpoint_id"):
            self._prune_thread(thread, last_end=where["checkpoint_id"], start=checkpoint["id"])
        return saved

    def _prune_thread(self, thread: str, last_end: str, start: str) -> None:
        values = {"thread": thread, "last_end": last_end, "start": start, "kept": KEPT_RUNS}
        with self.cursor() as cursor:
            cursor.execute(_PRUNE_THREAD, values)
            # An end has lost its parent, and that is how later prunings know it.
            cursor.execute(
                "UPDATE checkpoints SET parent_checkpoint_id = '' "
                "WHERE thread_id = :thread AND checkpoint_id = :last_end",
                values,
            )
            cursor.execute("DELETE FROM writes WHERE thread_id = :thread AND checkpoint_id < :start", values)

    def _prune_long_run(self, thread: str, namespace: str) -> None:
        values = {"thread": thread, "namespace": namespace, "kept": KEPT_OF_A_RUN}
        with self.cursor() as cursor:
            for table in ("writes", "checkpoints"):
                cursor.execute(_PRUNE_LONG_RUN.format(table=table), values)

    def _prune_gate_runs(self) -> None:
        with self.cursor() as cursor:
            old = cursor.execute(_OLD_GATE_RUNS, {"prefix": GATE_THREAD_PREFIX, "kept": KEPT_RUNS}).fetchall()
            for table in ("checkpoints", "writes"):
                cursor.executemany(f"DELETE FROM {table} WHERE thread_id = ?", old)
