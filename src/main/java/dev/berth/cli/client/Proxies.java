package dev.berth.cli.client;

import io.netty.handler.ipfilter.IpFilterRuleType;
import io.netty.handler.ipfilter.IpSubnetFilterRule;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses a proxy as kubectl does: the kubeconfig's, else by HTTPS_PROXY and NO_PROXY. */
final class Proxies {
  private Proxies() {}

  static Proxy forServer(URI server, String configured, Map<String, String> environment) {
    String proxy = configured;
    if (proxy.isEmpty() && !isExempt(server.getHost(), variable("no_proxy", environment))) {
      proxy = variable(server.getScheme() + "_proxy", environment);
    }
    if (proxy.isEmpty()) {
      return Proxy.NO_PROXY;
    }
    URI url = URI.create(proxy.contains("://") ? proxy : "http://" + proxy);
    boolean socks = url.getScheme().startsWith("socks");
    int usualPort = socks ? 1080 : 80;
    return new Proxy(
        socks ? Proxy.Type.SOCKS : Proxy.Type.HTTP,
        InetSocketAddress.createUnresolved(
            url.getHost(), url.getPort() < 0 ? usualPort : url.getPort()));
  }

  /** Null for none. */
  static @Nullable String asUrl(Proxy proxy) {
    return proxy.address() instanceof InetSocketAddress at
        ? (proxy.type() == Proxy.Type.SOCKS ? "socks5://" : "http://")
            + at.getHostString()
            + ":"
            + at.getPort()
        : null;
  }

  private static boolean isExempt(String host, String exemptions) {
    return host.matches("localhost|127(\\.\\d+){3}|\\[::1]")
        || Stream.of(exemptions.split(","))
            .map(String::strip)
            .anyMatch(entry -> covers(entry, host));
  }

  private static boolean covers(String entry, String host) {
    if (entry.matches("[0-9a-fA-F.:]+/\\d+")) {
      InetAddress address = NetUtil.createInetAddressFromIpAddressString(host);
      return address != null
          && new IpSubnetFilterRule(entry, IpFilterRuleType.ACCEPT)
              .matches(new InetSocketAddress(address, 0));
    }
    String domain = entry.replaceFirst("^\\*?\\.", "");
    return entry.equals("*")
        || host.equals(domain)
        || (!domain.isEmpty() && host.endsWith("." + domain));
  }

  private static String variable(String name, Map<String, String> environment) {
    return environment.getOrDefault(
        name.toUpperCase(Locale.ROOT), environment.getOrDefault(name.toLowerCase(Locale.ROOT), ""));
  }
}
