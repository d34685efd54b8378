from django.urls import path

from . import views

urlpatterns = [path("hooks/chaffwall", views.webhook), path("comments/<slug:page>", views.comments)]
