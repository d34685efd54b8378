"""The type of the column `site_id`."""

from typing import Any

from sqlalchemy import BindParameter, ColumnElement, Integer, TypeDecorator, type_coerce
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement


class _Unseen(FunctionElement[int]):
    inherit_cache = True


@compiles(_Unseen)
def _as_given(unseen: _Unseen, compiler: SQLCompiler, **options: Any) -> str:
    value = compiler.process(unseen.clauses, **options)
    return f"(SELECT {value})" if compiler.dialect.name == "postgresql" else value


class SiteId(TypeDecorator[int]):
    """PostgreSQL is not shown which site a query is for, and so plans for an average one.

    It would take a site that is newer than its statistics for empty, and read all its rows to find one.
    """

    impl, cache_ok = Integer, True

    def bind_expression(self, bindparam: BindParameter[int]) -> ColumnElement[int]:
        return _Unseen(type_coerce(bindparam, Integer))
