"""Console sessions, of whose tokens only a hash is kept, and recent attempts to sign in."""

from sqlalchemy import Connection, delete, or_, select

from chaffwall.store.tables import Attempt, Session, User, sessions, sign_in_attempts, users


def user_of(connection: Connection, digest: str, since: float) -> User | None:
    query = select(users).join(sessions).where(sessions.c.digest == digest, sessions.c.created_at >= since)
    row = connection.execute(query).first()
    return User(*row) if row else None


def of_user(connection: Connection, user_id: str, since: float) -> list[Session]:
    query = select(sessions).where(sessions.c.user_id == user_id, sessions.c.created_at >= since)
    return [Session(*row) for row in connection.execute(query.order_by(sessions.c.created_at.desc()))]


def drop(connection: Connection, user_id: str, digest: str) -> None:
    connection.execute(delete(sessions).where(sessions.c.user_id == user_id, sessions.c.digest == digest))


def drop_all(connection: Connection, user_id: str, *, but: str = "") -> None:
    connection.execute(delete(sessions).where(sessions.c.user_id == user_id, sessions.c.digest != but))


def attempts_like(connection: Connection, attempt: Attempt, since: float) -> list[Attempt]:
    """Those for the same name or from the same network."""
    alike = or_(sign_in_attempts.c.name == attempt.name, sign_in_attempts.c.network == attempt.network)
    query = select(sign_in_attempts).where(alike, sign_in_attempts.c.at >= since)
    return [Attempt(*row) for row in connection.execute(query)]


def drop_attempts(connection: Connection, name: str, network: str | None = None) -> None:
    query = delete(sign_in_attempts).where(sign_in_attempts.c.name == name)
    connection.execute(query if network is None else query.where(sign_in_attempts.c.network == network))


def drop_expired(connection: Connection, *, sessions_before: float, attempts_before: float) -> None:
    connection.execute(delete(sessions).where(sessions.c.created_at < sessions_before))
    connection.execute(delete(sign_in_attempts).where(sign_in_attempts.c.at < attempts_before))
