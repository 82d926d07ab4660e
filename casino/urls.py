from django.urls import include, path
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerView

from casino.integration import launches
from casino.proof.receipts import views as receipts
from casino.serving import metrics
from tables.live.lanes import DOWNLOADS, in_lane

handler500 = "casino.serving.errors.server_error"

urlpatterns = [
    path(
        "api/v1/rounds/<slug:round>/receipt",
        in_lane(DOWNLOADS, receipts.ReceiptEndpoint.as_view()),
        name="round-receipt",
    ),
    path("api/v1/operator/", include("casino.integration.urls")),
    path("api/v1/", include("tables.api.urls")),
    path("api/schema", SpectacularJSONAPIView.as_view(), name="schema"),
    path("api/docs", SpectacularSwaggerView.as_view(url_name="schema"), name="api-docs"),
    path("api/", RedirectView.as_view(pattern_name="api-docs")),
    path("public-key.pem", receipts.public_key, name="public-key"),
    path("metrics", metrics.expose),
    path("launch/<slug:link>", launches.launch, name="launch"),
    path("admin/", include("casino.console.urls")),
    path("", include("tables.pages.urls")),
    path("", include("casino.website.urls")),
    path("", include("casino.accounts.urls")),
]
