from django.db import models


class Comment(models.Model):
    page = models.CharField(max_length=200)
    name = models.CharField(max_length=200)
    text = models.TextField(max_length=20_000)
    # Only `ham` is shown. `unchecked` stays while Chaffwall is down; the others are `hold` and `spam`.
    verdict = models.CharField(max_length=10, default="unchecked")
    evidence = models.JSONField(default=dict)  # what the request said of its sender, until it has been checked
