"""Where shards run: on this machine's threads, or on a Ray cluster that shares the workspace's storage."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from reviewer.errors import ReviewerError

if TYPE_CHECKING:
    from reviewer.threads import Engine

EngineName = Literal["threads", "ray"]
Answer = TypeVar("Answer")

_PRIVATE = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Without it, Ray swaps 127.0.0.1 for the outward address, on Linux too.
    "RAY_USAGE_STATS_ENABLED": "0",
}


@contextmanager
def open_engine(name: EngineName) -> Iterator["Engine"]:
    """Ray is the instance that this process has joined, else the one at `RAY_ADDRESS`, else a private local one."""
    from reviewer.threads import in_threads

    if name == "threads":
        yield in_threads
        return
    if name != "ray":
        raise ReviewerError(f"The engine must be threads or ray, not {name!r}.")
    with _joined() as ray:
        yield lambda work, items: _on_ray(ray, work, items)


@contextmanager
def _joined() -> Iterator[Any]:
    from unittest.mock import patch

    local = os.environ.get("RAY_ADDRESS", "local") == "local"
    with patch.dict(os.environ, _PRIVATE if local else {}):
        try:
            import ray
        except ImportError:
            raise ReviewerError('--engine ray needs Ray. Install it with: pip install ".[ray]"') from None
        if ray.is_initialized():
            yield ray
            return
        private: dict[str, Any] = {"address": "local", "_node_ip_address": "127.0.0.1", "include_dashboard": False}
        try:
            # Even with the dashboard and usage statistics off, Ray's API server asks cloud metadata addresses
            # where it runs. Nothing here needs that server, and no option turns it off.
            with patch("ray._private.node.Node.start_api_server"):
                ray.init(**(private if local else {}), log_to_driver=False, logging_level=logging.ERROR)
        except (ConnectionError, ValueError) as error:
            raise ReviewerError(f"Can't start or reach Ray: {str(error).splitlines()[0]}") from error
        try:
            yield ray
        finally:
            ray.shutdown()


def _on_ray(ray: Any, work: Callable[[Any], Answer], items: Iterable[Any]) -> Iterator[Answer]:
    """Shard functions only read, or write files under new names, so Ray may run one again when a worker dies."""
    from reviewer.threads import ahead

    resources = ray.cluster_resources()
    gpus = int(bool(getattr(work, "wants_gpu", False) and resources.get("GPU")))
    task, shared = ray.remote(num_gpus=gpus, max_calls=0, max_retries=10)(_run), ray.put(work)
    for ticket in ahead((task.remote(shared, item) for item in items), 2 * int(resources.get("CPU", 1))):
        try:
            yield ray.get(ticket)
        except ray.exceptions.RayError as error:
            cause = getattr(error, "cause", error)
            if isinstance(cause, ReviewerError):
                raise cause from None
            raise ReviewerError(
                f"A Ray task failed: {str(cause).strip().splitlines()[0]} "
                "Every node needs this version of reviewer, and the workspace at the same path."
            ) from error


def _run(work: Callable[[Any], Answer], item: Any) -> Answer:
    from reviewer.threads import work_alone

    work_alone()  # Ray runs one task for each core.
    return work(item)
