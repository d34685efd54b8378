from django.conf import settings
from django.forms import modelform_factory
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from standardwebhooks import Webhook, WebhookVerificationError

from .models import Comment
from .moderation import check

CommentForm = modelform_factory(Comment, fields=["name", "text"])


def comments(request: HttpRequest, page: str) -> HttpResponse:
    form = CommentForm(request.POST or None, instance=Comment(page=page[:200]))
    if form.is_valid():
        form.instance.evidence = {
            "ip": request.META["REMOTE_ADDR"],
            "user_agent": request.headers.get("User-Agent", "")[:2000],
            "site_url": request.build_absolute_uri("/"),
            "form_token": request.POST.get("form_token", "")[:500] or "missing",  # this form has the script
            "honeypot": request.POST.get("honeypot", "")[:500],
        }
        check(form.save())
        return redirect(f"{request.path}?sent")
    shown = Comment.objects.filter(page=page, verdict="ham")
    return render(request, "comments.html", {"comments": shown, "form": form, "chaffwall": settings.CHAFFWALL_URL})


@csrf_exempt
@require_POST
def webhook(request: HttpRequest) -> HttpResponse:
    try:
        message = Webhook(settings.CHAFFWALL_WEBHOOK_SECRET).verify(request.body, dict(request.headers))
    except (WebhookVerificationError, ValueError):
        return HttpResponse(status=401)
    data = message["data"]
    if message["type"] == "verdict.changed" and (data["external_id"] or "").isdecimal():
        Comment.objects.filter(pk=data["external_id"], page=data["target_id"]).update(verdict=data["verdict"])
    return HttpResponse(status=204)
