package dev.berth.kube;

import dev.berth.kube.leadership.LeadershipSettings.Mode;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithConverter;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The settings of the service. A bad one stops the start, and a blank one has the default given
 * here.
 */
@ConfigMapping(prefix = "berth")
public interface Settings {
  List<String> schedulerNames();

  Optional<List<String>> excludedNamespaces();

  /** Begins the names of its records. */
  @WithDefault("berth")
  @WithConverter(SettingValues.DnsLabel.class)
  String installation();

  @WithDefault("none")
  @WithConverter(SettingValues.LeadershipMode.class)
  Mode leadership();

  Optional<String> identity();

  Optional<String> advertiseAddress();

  Lease lease();

  Extender extender();

  Api api();

  Webhook webhook();

  /** The Lease that says which replica leads. */
  interface Lease {
    /** The replicas' pods are there too. */
    @WithDefault("kube-system")
    String namespace();

    @WithDefault("berth-scheduler")
    String name();

    @WithDefault("12s")
    @WithConverter(SettingValues.LeaseDuration.class)
    Duration duration();
  }

  /** A TLS listener, which is open only if it has a certificate. */
  interface Listener {
    @WithName("tls.dir")
    Optional<Path> directory();

    @WithName("tls.host")
    @WithDefault("127.0.0.1")
    String host();
  }

  /** The listener that takes verbs from other machines. */
  interface Extender extends Listener {
    @WithName("tls.port")
    @WithDefault("8443")
    @WithConverter(SettingValues.Port.class)
    int port();

    /** What a standby expects in the leader's certificate, if not its address. */
    @WithName("tls.server-name")
    Optional<String> serverName();

    @WithDefault("false")
    @WithConverter(SettingValues.Flag.class)
    boolean allNodes();
  }

  /** The listener that serves the API to callers with a token. */
  interface Api extends Listener {
    @WithName("tls.port")
    @WithDefault("8444")
    @WithConverter(SettingValues.Port.class)
    int port();
  }

  /** The listener of the admission webhook. */
  interface Webhook extends Listener {
    @WithName("tls.port")
    @WithDefault("8445")
    @WithConverter(SettingValues.Port.class)
    int port();

    /** Whether pods are kept behind the gate. */
    @WithDefault("true")
    @WithConverter(SettingValues.Flag.class)
    boolean gate();

    /** The MutatingWebhookConfiguration to which Berth adds a certificate of its own making. */
    Optional<String> configuration();

    /** The DNS name in that certificate. */
    @WithName("tls.server-name")
    Optional<String> serverName();
  }
}
