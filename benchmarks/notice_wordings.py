"""How two simulated sites word their notices, in English and Chinese. A model wrote the phrases.

The text features were developed on the steelworks. The paper mill is for reported figures: tune nothing on it.
"""

from dataclasses import dataclass
from string import Formatter

import numpy as np


@dataclass(frozen=True)
class Wording:
    """Frames name pools of `phrases`, whose last third is kept from training. Many irrelevant frames borrow the words
    of a shutdown."""

    first_day: str
    phrases: dict[str, str]
    shutdowns: tuple[str, ...]
    irrelevant: tuple[str, ...]

    def compose(self, random: np.random.Generator, shutdown: bool = False, new_phrases: float = 0) -> str:
        def phrase(pool: str) -> str:
            phrases = self.phrases[pool].split("|")
            split = 2 * len(phrases) // 3
            phrases = phrases[split:] if random.random() < new_phrases else phrases[:split]
            return phrases[random.integers(len(phrases))]

        frames = self.shutdowns if shutdown else self.irrelevant
        frame = frames[random.integers(len(frames))]
        return frame.format(**{pool: phrase(pool) for _, pool, _, _ in Formatter().parse(frame) if pool})


STEELWORKS = Wording(
    first_day="2023-01-02",
    phrases={
        "plant": "the plant|the whole works|all production|the melt shop|every line|steelmaking"
        "|the mill and both furnaces|the entire site|the factory|all heavy equipment|casting and rolling"
        "|our operations",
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
    },
    shutdowns=(
        "{sender}: {plant} {stops} {when} because of {cause}.",
        "{sender}: owing to {cause}, {plant} {stops} {when}.",
        "{sender}: {cause} means that {plant} {stops} {when}. Ask your supervisor in {room}.",
        "{sender}: {when}, {plant} {stops}.",
        "因{因}，{厂}{时}{停}。",
    ),
    irrelevant=(
        "{sender}: {event} takes place {when} in {room}.",
        "{sender}: sign up for {event} in {room}, and note that {amenity} needs {chore}.",
        "{sender}: thanks to all who helped with {event} {past} in {room}.",
        "{sender}: {amenity} {stops} {when} because of {chore}.",
        "{sender}: owing to {chore}, {amenity} {stops} {when}.",
        "{sender}: {plant} {runs} {when}, during {event}.",
        "{sender}: the report on {cause} {past} can be read in {room}.",
        "{时}在{室}举行{事}，{处}照常开放。",
        "因{事}，{处}{时}暂停开放，请到{室}咨询。",
    ),
)

PAPER_MILL = Wording(
    first_day="2020-06-17",
    phrases={
        "works": "both paper machines|the pulp line|papermaking|the mill|all manufacturing|the digesters and dryers"
        "|the full site|every machine hall|pulping and coating|the main process|output|the refiners and winders",
        "halts": "will be down|is to close|will be idled|comes offline|is being stopped|will lie still|gets shut off"
        "|takes an outage|will be mothballed|is put on hold|winds down|is to be de-energised",
        "works_on": "will keep running|is not going to close|holds its usual rate|remains in operation"
        "|needs no outage|works a regular day|stays on load|proceeds without a break|is not being stopped",
        "time": "tomorrow|from 00:00|for one day from midnight|throughout tomorrow|on all three shifts tomorrow"
        "|once tonight's shift ends|the whole of the next day|overnight and all day|until tomorrow midnight",
        "reason": "a boiler inspection|a felt change|a woodchip shortage|industrial action|low river levels"
        "|a demand response call|a roll replacement|high power prices|a full warehouse|an effluent permit breach"
        "|switchgear testing|a flood alert|a steam leak|a labour dispute|a turbine rebuild",
        "facility": "the cafeteria|the bicycle shed|the mail room|the ticketing portal|the sauna|the phone exchange"
        "|the reception desk|the print server|the vending area|the south stairwell|the creche|the car wash",
        "errand": "decorating|a software patch|pest control|an inspection|new flooring|a staff shortage"
        "|a replacement part|rewiring|a deep clean",
        "occasion": "a pension briefing|the charity run|a school tour|forklift refresher training|the union ballot"
        "|a supplier fair|an eye test clinic|the chess evening|a town hall meeting|the summer barbecue"
        "|a recruitment day|a yoga session",
        "place": "the auditorium|office 3|the old lab|the west wing|the courtyard|meeting room B|the lodge|the marquee"
        "|the top floor",
        "earlier": "in January|last autumn|a month ago|in 2018|last winter|the other week",
        "author": "Mill manager|Planning|Control room|Facilities|FYI|Daily brief|Heads-up|Day foreman|Admin",
        "线": "两台纸机|制浆车间|全部机组|造纸生产线|整个工厂|主要装置",
        "歇": "停机|停车检修|临时停产|全线停运|暂停运转|放假一天|熄火待命|停止作业|退出运行",
        "期": "明日|明天全天|今晚24点起|明天各班次|翌日|自零时起一天",
        "由": "锅炉年检|更换毛布|木片不足|有序用电|环保督查|库存过高|汛期预警|蒸汽管道抢修|汽轮机大修",
        "所": "餐厅|收发室|宿舍热水|门禁系统|活动室|理发室|通勤车|洗衣房|自动售货机",
        "会": "技能竞赛|工会选举|新员工培训|健康讲座|供应商大会|羽毛球赛|植树活动|读书会|表彰大会",
        "地": "报告厅|二楼会议室|综合楼|东门广场|研发中心|体育馆",
    },
    shutdowns=(
        "{author} - {works} {halts} {time} ({reason}).",
        "{author} - Following {reason}, we confirm that {works} {halts} {time}.",
        "{author} - Be aware that {time} {works} {halts}. Crews report to {place}.",
        "{author} - Decision on {reason}: {works} {halts} {time}.",
        "受{由}影响，{期}{线}{歇}。",
    ),
    irrelevant=(
        "{author} - Join us {time} for {occasion} at {place}.",
        "{author} - Photos of {occasion} {earlier} are on show at {place}.",
        "{author} - Places are left for {occasion}; ask at {facility} or {place}.",
        "{author} - {facility} {halts} {time} ({errand}).",
        "{author} - Following {errand}, {facility} {halts} {time}. Use {place} instead.",
        "{author} - Despite {occasion}, {works} {works_on} {time}.",
        "{author} - Lessons from {reason} {earlier} were discussed at {place}.",
        "{会}定于{期}在{地}举办，{所}正常服务。",
        "受{会}影响，{期}{所}暂停使用，详询{地}。",
    ),
)
