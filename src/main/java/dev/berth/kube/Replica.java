package dev.berth.kube;

import dev.berth.kube.leadership.LeadershipSettings;
import dev.berth.kube.leadership.LeadershipSettings.Mode;
import java.net.InetAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnknownHostException;

/** Who this replica is, from settings that must agree with one another. */
final class Replica {
  private Replica() {}

  static LeadershipSettings leadership(Settings settings) {
    Mode mode = settings.leadership();
    return new LeadershipSettings(
        mode,
        settings.lease().namespace(),
        settings.lease().name(),
        mode == Mode.NONE ? "" : settings.identity().orElseGet(Replica::hostName),
        settings.lease().duration(),
        mode == Mode.ELECT ? advertised(settings) : null);
  }

  private static URI advertised(Settings settings) {
    if (settings.extender().directory().isEmpty() || settings.advertiseAddress().isEmpty()) {
      throw new IllegalArgumentException(
          "BERTH_LEADERSHIP=elect needs BERTH_ADVERTISE_ADDRESS and BERTH_EXTENDER_TLS_DIR,"
              + " so that a standby can forward verbs to the leader");
    }
    String host = settings.advertiseAddress().get();
    int port = settings.extender().port();
    try {
      URI address = new URI("https", null, host, port, null, null, null);
      if (address.getPort() == port) {
        return address;
      }
    } catch (URISyntaxException unreadable) {
      // Reported below, like an address that has a path.
    }
    throw new IllegalArgumentException(
        SettingValues.complaint(
            "berth.advertise-address", "an IP address or a host name, with no port", host));
  }

  private static String hostName() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException unknown) {
      throw new IllegalArgumentException(
          "set BERTH_IDENTITY, since the host name does not resolve: " + unknown.getMessage());
    }
  }
}
