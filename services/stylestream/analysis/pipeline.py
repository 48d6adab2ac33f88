"""How the pipeline is doing."""

from pandas import DataFrame

from stylestream.analysis.answers import answer
from stylestream.analysis.question import Question
from stylestream.analysis.store import Store
from stylestream.errors import OutageError, Reason
from stylestream.ingest.spool import Spool
from stylestream.runtimes.status import has_kafka, lags, stored_figures
from stylestream.runtimes.tally import CURES


def status(store: Store, asked: Question) -> DataFrame:
    figures, note = stored_figures(store.database), ""
    figures["pushed_waiting"] = len(Spool(store.settings.data, 0).waiting())
    try:
        figures |= lags(store.settings) if has_kafka(store.settings) else {}
    except OutageError as error:
        note = f"The workers' lag is unknown. {error}"
    return answer(DataFrame([figures]), "The pipeline", note)


def throughput(store: Store, asked: Question) -> DataFrame:
    frame = store.frame("throughput")
    nothing = "No photo came in the last week. `stylestream run SOURCE --follow` keeps them coming."
    return answer(frame, "Photos a minute, in the last three hours of work", nothing * frame.empty)


def rejects(store: Store, asked: Question) -> DataFrame:
    frame = store.sql(
        "SELECT reason, count() AS rejects, argMax(detail, offered_at) AS latest_detail "
        "FROM rejects GROUP BY reason ORDER BY rejects DESC"
    )
    frame["cure"] = [CURES.get(Reason(one), "") for one in frame["reason"]]
    cure = "`stylestream rejects` lists them, and `--retry` tries them again."
    return answer(frame, "Rejects by reason", "Nothing was rejected." if frame.empty else cure)
