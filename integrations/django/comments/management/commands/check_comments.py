from django.core.management.base import BaseCommand

from ...models import Comment
from ...moderation import check


class Command(BaseCommand):
    help = "Checks the comments that came while Chaffwall was down. Run it every few minutes."

    def handle(self, *args: object, **options: object) -> None:
        for comment in Comment.objects.filter(verdict="unchecked"):
            check(comment)
