"""Rings: accounts that meet on products more often, and closer in time, than chance explains. No labels are needed."""
