"""The one policy for faults that may pass."""

from collections.abc import Callable

from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from .stopping import wait_until

ATTEMPTS = 3


def _is_network_fault(error: BaseException) -> bool:
    return getattr(error, "cause", None) == "network"


def _pause(seconds: float) -> None:
    wait_until(lambda: False, seconds)


def retrying(may_pass: Callable[[BaseException], bool] = _is_network_fault) -> Retrying:
    return Retrying(
        retry=retry_if_exception(may_pass),
        stop=stop_after_attempt(ATTEMPTS),
        wait=wait_exponential(multiplier=0.5, exp_base=4),
        sleep=_pause,
        reraise=True,
    )
