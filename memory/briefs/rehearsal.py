"""Rehearsal: which rules and goals on record belong to a role. Nothing is inferred about any person."""

import re
from collections.abc import Sequence

from sqlalchemy import Connection

from config.entities import EntitiesSettings
from memory.access.viewer import Viewer
from memory.briefs.foresight import Caution, Clash, gravest_first, is_related
from memory.briefs.plans import Plan
from memory.briefs.search import Near
from memory.entities.reads import Entities
from memory.errors import BadInputError
from memory.facts.reads import Fact
from memory.index.terms import stems_of

MAX_ROLE_CHARS = 60

# What the usual roles look after, for rules that do not name them.
_REMITS = {
    "security infosec 安全": "password secret token credential encrypt access permission audit vulnerability "
    "pentest 2fa mfa sso vpn card pii leak 密码 加密 权限 漏洞",
    "legal compliance privacy 法务 合规": "contract licence license gdpr consent law regulation regulator "
    "retention personal pii nda copyright 合同 授权 监管 隐私",
    "finance accounting 财务": "budget cost spend price salary invoice payment refund discount expense "
    "purchase 预算 成本 发票 报销 付款",
    "operations ops sre infra devops 运维": "deploy release rollback outage downtime uptime backup oncall "
    "migration capacity latency freeze 发布 上线 回滚 备份",
    "qa quality testing 测试": "test regression coverage bug staging 回归",
    "support 客服": "customer ticket refund sla complaint 客户 工单 退款",
    "design ux 设计": "accessibility contrast font brand layout logo colour color 字体 品牌",
}
_GOAL = re.compile(r"\b(?:goals?|targets?|aim(?:s|ing)?|objectives?|okrs?|priority|sl[oa]s?)\b|目标", re.I)


def checked_role(role: str) -> str:
    role = role.strip().strip('"“”@#')
    if len(role) > MAX_ROLE_CHARS or not role:
        raise BadInputError(f"Name a role or team, such as security, in at most {MAX_ROLE_CHARS} characters.")
    return role


def with_goals(plan: Plan, cautions: Sequence[Caution], near: Sequence[Near]) -> list[Caution]:
    goals = [one.fact for one in near if _GOAL.search(one.fact.statement) and is_related(plan, one)]
    return gravest_first([*cautions, *(Caution(goal, Clash.BEARS) for goal in goals)])


class Remit:
    """A fact is a role's if it names the role or its subjects, was said in its channel, or by a member."""

    def __init__(self, connection: Connection, viewer: Viewer, settings: EntitiesSettings, role: str) -> None:
        self._entities = Entities(connection, viewer, settings)
        self._names = [_stems(role)]
        self._subjects = []
        for card in self._entities.named([role]):
            self._names += map(_stems, (card.name, *card.aliases))
            self._subjects += [{stem} for stem in _stems(card.fields.get("remit", ""))]
        for names, subjects in _REMITS.items():
            if _stems(role) in (synonyms := [_stems(name) for name in names.split()]):
                self._names += synonyms
                self._subjects += map(_stems, subjects.split())

    def covers(self, fact: Fact) -> bool:
        cards = self._entities.named([fact.author])
        posts = [card.fields.get(field, "") for card in cards for field in ("role", "team")]
        said = _stems(" ".join([fact.statement, *(item.quote for item in fact.evidence)]))
        named = said | _stems(" ".join([fact.channel, *posts]))
        return any(name and name <= named for name in self._names) or any(
            one <= said for one in self._subjects
        )


def _stems(text: str) -> set[str]:
    return set(stems_of(text))
