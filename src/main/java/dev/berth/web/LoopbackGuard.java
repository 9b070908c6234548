package dev.berth.web;

import dev.berth.tls.TlsEndpoints;
import dev.berth.web.api.Api;
import dev.berth.web.api.ApiError;
import dev.berth.web.api.Viewer;
import io.netty.util.NetUtil;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import io.vertx.ext.web.RoutingContext;

/**
 * Lets in whoever reaches the main port, but for a page of another site in their browser. Such a
 * page either names its origin, or has pointed a host name of its own at this address.
 */
final class LoopbackGuard implements Handler<RoutingContext> {
  @Override
  public void handle(RoutingContext context) {
    HttpServerRequest request = context.request();
    if (TlsEndpoints.brought(context)) {
      // That listener has guards of its own, and the API refuses a request that has no viewer.
      context.next();
    } else if (Api.isUnderApi(context)) {
      admitOperator(context);
    } else if (request.method().equals(HttpMethod.POST)
        && request.headers().contains(HttpHeaders.ORIGIN)) {
      // No page has any business with the verbs, and a browser gives each POST an origin.
      refuseOtherSite(context);
    } else {
      context.next();
    }
  }

  private static void admitOperator(RoutingContext context) {
    HostAndPort host = context.request().authority();
    String origin = context.request().getHeader(HttpHeaders.ORIGIN);
    if (host == null || !cannotBeRebound(host.host())) {
      Api.refuse(
          context,
          new ApiError(403, "This port takes no token, so call it as localhost or by IP address"));
    } else if (origin != null && !origin.equalsIgnoreCase(originOf(host))) {
      refuseOtherSite(context);
    } else {
      Viewer.OPERATOR.attachTo(context);
      context.next();
    }
  }

  private static void refuseOtherSite(RoutingContext context) {
    Api.refuse(context, new ApiError(403, "This port does not answer pages of other sites"));
  }

  private static boolean cannotBeRebound(String host) {
    return host.equalsIgnoreCase("localhost")
        || NetUtil.isValidIpV4Address(host)
        || NetUtil.isValidIpV6Address(host);
  }

  private static String originOf(HostAndPort host) {
    return "http://" + host.host() + (host.port() < 0 ? "" : ":" + host.port());
  }
}
