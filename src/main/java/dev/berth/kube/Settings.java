package dev.berth.kube;

import dev.berth.core.plan.Planner;
import dev.berth.kube.leadership.LeadershipSettings;
import dev.berth.kube.leadership.LeadershipSettings.Mode;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.quarkus.runtime.configuration.DurationConverter;
import java.net.InetAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** The settings of leadership and of the TLS listeners. A bad one stops the start. */
public final class Settings {
  private static final int HIGHEST_PORT = 65_535;
  private static final Duration SHORTEST_LEASE = Duration.ofSeconds(3);
  private static final Duration LONGEST_LEASE = Duration.ofHours(1);

  /**
   * The listener that takes verbs from other machines.
   *
   * @param serverName what a standby expects in the leader's certificate, if not its address
   */
  public record ExtenderTls(Path directory, String host, int port, Optional<String> serverName) {}

  /** The listener that serves the API to callers with a token. */
  public record ApiTls(Path directory, String host, int port) {}

  /** The listener of the admission webhook. */
  public record Webhook(
      Path directory, String host, int port, Optional<OwnCertificate> ownCertificate) {}

  /**
   * For a Berth that makes the webhook's certificate, and adds it to this
   * MutatingWebhookConfiguration.
   */
  public record OwnCertificate(String configuration, String serverName) {}

  private final Function<String, Optional<String>> properties;

  Settings(Function<String, Optional<String>> properties) {
    this.properties = properties;
  }

  public Optional<ExtenderTls> extenderTls() {
    return get("berth.extender.tls.dir")
        .map(
            directory ->
                new ExtenderTls(
                    Path.of(directory),
                    get("berth.extender.tls.host").orElse("127.0.0.1"),
                    port("berth.extender.tls.port", "8443"),
                    get("berth.extender.tls.server-name")));
  }

  public Optional<ApiTls> apiTls() {
    return get("berth.api.tls.dir")
        .map(
            directory ->
                new ApiTls(
                    Path.of(directory),
                    get("berth.api.tls.host").orElse("127.0.0.1"),
                    port("berth.api.tls.port", "8444")));
  }

  public Optional<Webhook> webhook() {
    return get("berth.webhook.tls.dir")
        .map(
            directory ->
                new Webhook(
                    Path.of(directory),
                    get("berth.webhook.tls.host").orElse("127.0.0.1"),
                    port("berth.webhook.tls.port", "8445"),
                    get("berth.webhook.configuration").map(this::ownCertificate)));
  }

  private OwnCertificate ownCertificate(String configuration) {
    String property = "berth.webhook.tls.server-name";
    return new OwnCertificate(
        configuration,
        get(property)
            .filter(name -> name.matches("[a-z0-9][-a-z0-9.]*"))
            .orElseThrow(
                () -> invalid(property, "the DNS name by which the API server calls the webhook")));
  }

  /** Whether pods are kept behind the gate. */
  public boolean gates() {
    return isOn("berth.webhook.gate", "true");
  }

  /** Tells a new planner how it is installed. */
  Consumer<Planner> plannerSetUp() {
    boolean gates = gates();
    boolean allNodes = isOn("berth.extender.all-nodes", "false");
    return planner -> {
      if (!gates) {
        planner.liftEveryGate();
      }
      if (allNodes) {
        planner.expectAllNodes();
      }
    };
  }

  private boolean isOn(String property, String leftOut) {
    String text = get(property).orElse(leftOut);
    if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
      throw invalid(property, "true or false");
    }
    return Boolean.parseBoolean(text);
  }

  /** The replicas' pods are there too. */
  public String leaseNamespace() {
    return get("berth.lease.namespace").orElse("kube-system");
  }

  LeadershipSettings leadership() {
    Mode mode = mode("berth.leadership");
    return new LeadershipSettings(
        mode,
        leaseNamespace(),
        get("berth.lease.name").orElse("berth-scheduler"),
        mode == Mode.NONE ? "" : get("berth.identity").orElseGet(Settings::hostName),
        leaseDuration("berth.lease.duration"),
        mode == Mode.ELECT ? advertised("berth.advertise-address") : null);
  }

  private Mode mode(String property) {
    String name = get(property).orElse("none");
    return Arrays.stream(Mode.values())
        .filter(mode -> mode.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(() -> invalid(property, "none, follow or elect"));
  }

  private Duration leaseDuration(String property) {
    String wanted = "whole seconds from 3s to 1h";
    Duration duration;
    try {
      duration = DurationConverter.parseDuration(get(property).orElse("12s"));
    } catch (IllegalArgumentException unreadable) {
      throw invalid(property, wanted);
    }
    if (duration.compareTo(SHORTEST_LEASE) < 0
        || duration.compareTo(LONGEST_LEASE) > 0
        || duration.toNanosPart() != 0) {
      throw invalid(property, wanted);
    }
    return duration;
  }

  private URI advertised(String property) {
    Optional<ExtenderTls> tls = extenderTls();
    Optional<String> host = get(property);
    if (tls.isEmpty() || host.isEmpty()) {
      throw new ConfigurationException(
          "berth: BERTH_LEADERSHIP=elect needs BERTH_ADVERTISE_ADDRESS and"
              + " BERTH_EXTENDER_TLS_DIR, so that a standby can forward verbs to the leader");
    }
    try {
      URI address = new URI("https", null, host.get(), tls.get().port(), null, null, null);
      if (address.getPort() == tls.get().port()) {
        return address;
      }
    } catch (URISyntaxException unreadable) {
      // Reported below, like an address that has a path.
    }
    throw invalid(property, "an IP address or a host name, with no port");
  }

  private int port(String property, String leftOut) {
    String text = get(property).orElse(leftOut);
    int port = text.matches("\\d{1,5}") ? Integer.parseInt(text) : 0;
    if (port < 1 || port > HIGHEST_PORT) {
      throw invalid(property, "from 1 to " + HIGHEST_PORT);
    }
    return port;
  }

  private static String hostName() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException unknown) {
      throw new ConfigurationException(
          "berth: set BERTH_IDENTITY, since the host name does not resolve: "
              + unknown.getMessage());
    }
  }

  private Optional<String> get(String property) {
    return properties.apply(property).map(String::strip).filter(value -> !value.isEmpty());
  }

  /** Quarkus prints this kind of exception without a stack trace. */
  private ConfigurationException invalid(String property, String wanted) {
    return new ConfigurationException(
        "berth: %s must be %s, not \"%s\""
            .formatted(
                property.toUpperCase(Locale.ROOT).replaceAll("[.-]", "_"),
                wanted,
                get(property).orElse("")));
  }
}
