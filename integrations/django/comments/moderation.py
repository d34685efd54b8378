import logging

import httpx
from django.conf import settings

from .models import Comment

log = logging.getLogger(__name__)


def check(comment: Comment) -> bool:
    """False if Chaffwall gave no verdict. The comment then stays unpublished, and can be checked again."""
    record = {
        "external_id": str(comment.pk),  # makes a second try a retry, and names the comment in webhooks
        "target_id": comment.page,
        "author_name": comment.name,
        "content": comment.text,
        **comment.evidence,
    }
    headers = {"Authorization": f"Bearer {settings.CHAFFWALL_KEY}"}
    try:
        answer = httpx.post(f"{settings.CHAFFWALL_URL}/v1/comments", json=record, headers=headers, timeout=3)
        verdict = answer.raise_for_status().json()["verdict"]
    except (httpx.HTTPError, ValueError) as error:
        log.warning("Chaffwall did not check comment %s: %s", comment.pk, error)
        return False
    Comment.objects.filter(pk=comment.pk, verdict="unchecked").update(verdict=verdict, evidence={})
    return True
