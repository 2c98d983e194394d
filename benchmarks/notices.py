"""A simulated plant whose shutdowns are announced the day before, without dates, among notices that do not matter.

Notices are composed from pools of phrases, in English and Chinese. The last third of each pool is kept for the test
period, and no sentence appears twice. Many irrelevant notices borrow the words of a shutdown.
"""

from dataclasses import dataclass, replace
from string import Formatter

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from forecasting.history import DOCUMENTS, READINGS, History
from forecasting.site import Site

SITE = Site("simulated-plant", "Asia/Shanghai")
FIRST_DAY = pd.Timestamp("2023-01-02", tz=SITE.timezone)
DAY = pd.Timedelta(days=1)

_PHRASES = {
    "plant": "the plant|the whole works|all production|the melt shop|every line|steelmaking|the mill and both furnaces"
    "|the entire site|the factory|all heavy equipment|casting and rolling|our operations",
    "stops": "will be shut down|stands still|goes offline|will stop|is halted|will not run|stays idle|is suspended"
    "|will be powered off|comes to a standstill|is taken out of service|will pause|ceases work|is switched off"
    "|will be stood down",
    "runs": "runs as usual|keeps to the normal schedule|will not be shut down|stays online|continues at full output"
    "|is unaffected|operates normally|carries on as planned|will not stop",
    "when": "tomorrow|from midnight|for the next day|all day tomorrow|for 24 hours from tonight"
    "|through tomorrow's shifts|for the coming day|starting tonight|until the day after tomorrow",
    "cause": "furnace relining|a strike|a curtailment order|transformer maintenance|a scrap shortage"
    "|the annual overhaul|a smog alert|a grid inspection|a gas supply cut|a crane failure"
    "|weak orders|a walkout|power rationing|refractory repairs|a typhoon warning",
    "amenity": "the canteen|the north car park|the staff gym|the payroll system|the guest wifi|the shuttle bus"
    "|the gift shop|the intranet|the east lift|the library|the coffee machine|the visitor centre",
    "chore": "cleaning|painting|an upgrade|maintenance|repairs|an inspection|stocktaking|a private event|refitting",
    "event": "first aid training|a blood drive|the safety quiz|a customer visit|the football final|a fire drill"
    "|the budget review|a retirement party|an audit of expenses|the photo contest|a language class|flu vaccination",
    "room": "the main hall|room 12|the training centre|the gatehouse"
    "|the board room|building C|the yard|the annex|room 4",
    "past": "last month|in spring|last year|two weeks ago|last quarter|some time ago",
    "sender": "Notice|Operations|Site office|Memo|Shift lead|Bulletin|To all staff|Update|Reminder",
    "厂": "全厂|所有生产线|炼钢车间|电炉和轧机|整个厂区|各车间",
    "停": "停产|停机检修|暂停生产|全面停工|停止运行|限电停炉|歇工|中断作业|关停",
    "时": "明天|明日全天|今夜零点起|次日|未来一天|明天起24小时",
    "因": "炉衬更换|限电通知|变压器检修|原料短缺|重污染天气|年度大修|台风预警|电网改造|订单不足",
    "处": "食堂|停车场|健身房|班车|阅览室|浴室|小卖部|访客中心|医务室",
    "事": "消防演练|安全培训|客户参观|篮球比赛|职工体检|财务审计|摄影比赛|义务献血|迎新晚会",
    "室": "大礼堂|三号会议室|培训中心|办公楼|操场|门卫室",
}
_SHUTDOWNS = (
    "{sender}: {plant} {stops} {when} because of {cause}.",
    "{sender}: owing to {cause}, {plant} {stops} {when}.",
    "{sender}: {cause} means that {plant} {stops} {when}. Ask your supervisor in {room}.",
    "{sender}: {when}, {plant} {stops}.",
    "因{因}，{厂}{时}{停}。",
)
_IRRELEVANT = (
    "{sender}: {event} takes place {when} in {room}.",
    "{sender}: sign up for {event} in {room}, and note that {amenity} needs {chore}.",
    "{sender}: thanks to all who helped with {event} {past} in {room}.",
    "{sender}: {amenity} {stops} {when} because of {chore}.",
    "{sender}: owing to {chore}, {amenity} {stops} {when}.",
    "{sender}: {plant} {runs} {when}, during {event}.",
    "{sender}: the report on {cause} {past} can be read in {room}.",
    "{时}在{室}举行{事}，{处}照常开放。",
    "因{事}，{处}{时}暂停开放，请到{室}咨询。",
)


@dataclass(frozen=True)
class Simulation:
    history: History
    cutoff: pd.Timestamp
    test_origins: pd.DatetimeIndex
    shutdowns: pd.DatetimeIndex

    def without_text(self) -> History:
        return replace(self.history, documents=self.history.documents.iloc[:0])

    def shuffled(self, seed: int = 0) -> History:
        documents = self.history.documents
        texts = np.random.default_rng(seed).permutation(documents["text"].to_numpy())
        return replace(self.history, documents=documents.assign(text=pd.array(texts, "str")))


def simulate(
    seed: int, train_days: int = 365, test_days: int = 120, per_day: float = 3, new_phrases: float = 1 / 3
) -> Simulation:
    """`new_phrases` is the chance that a phrase in the test period is one that training never saw."""
    random, days = np.random.default_rng(seed), train_days + test_days
    shut = np.append(False, random.random(days - 1) < 1 / 8)
    times = pd.date_range(FIRST_DAY, periods=24 * days, freq="h")
    working = np.where(times.day_of_week < 5, 1, 0.6) * np.exp(-(((times.hour.to_numpy() - 13) / 6) ** 4))
    drift = lfilter([0.04 * np.sqrt(1 - 0.98**2)], [1, -0.98], random.standard_normal(len(times)))
    load = np.where(np.repeat(shut, 24), 15, 55 + 45 * working) * (1 + drift + random.normal(0, 0.03, len(times)))
    readings = pd.DataFrame(
        {"time": times, "reading": load, "flagged": False, "available_at": times + pd.Timedelta(hours=1)}
    )

    texts: dict[str, pd.Timestamp] = {}
    for day in range(days - 1):
        # An announcement takes an irrelevant notice's place, so that the number of notices tells nothing.
        for index in range(1 + random.poisson(per_day - 1)):
            frames = _SHUTDOWNS if shut[day + 1] and not index else _IRRELEVANT
            while (text := compose(random, frames, new_phrases * (day + 1 >= train_days))) in texts:
                pass
            texts[text] = FIRST_DAY + day * DAY + pd.Timedelta(minutes=int(random.integers(7 * 60, 20 * 60)))
    published = list(texts.values())
    documents = pd.DataFrame(
        {"document_id": range(len(texts)), "published_at": published, "available_at": published, "text": list(texts)}
    )
    none = pd.Series(pd.NaT, documents.index, DOCUMENTS["effective_from"])
    documents = documents.assign(category=None, effective_from=none, effective_to=none)
    midnights = times[::24].tz_convert("UTC").as_unit("us")
    history = History(SITE, readings.astype(READINGS), documents=documents.astype(DOCUMENTS))
    return Simulation(history, midnights[train_days], midnights[train_days:], midnights[shut])


def compose(random: np.random.Generator, frames: tuple[str, ...] = _IRRELEVANT, new_phrases: float = 0) -> str:
    def phrase(pool: str) -> str:
        phrases = _PHRASES[pool].split("|")
        split = 2 * len(phrases) // 3
        phrases = phrases[split:] if random.random() < new_phrases else phrases[:split]
        return phrases[random.integers(len(phrases))]

    frame = frames[random.integers(len(frames))]
    return frame.format(**{pool: phrase(pool) for _, pool, _, _ in Formatter().parse(frame) if pool})
