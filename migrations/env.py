"""Runs the migrations inside the transaction that `chaffwall.store.engine.migrate` holds.

A script's file name starts with its revision, which is the next four-digit number.
"""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
