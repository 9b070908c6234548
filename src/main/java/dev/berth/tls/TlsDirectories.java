package dev.berth.tls;

import io.smallrye.config.ConfigSourceContext;
import io.smallrye.config.ConfigSourceFactory;
import io.smallrye.config.PropertiesConfigSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.config.spi.ConfigSource;

/** Enters each listener's directory, laid out as a Secret's volume is, in Quarkus' TLS registry. */
public final class TlsDirectories implements ConfigSourceFactory {
  @Override
  public Iterable<ConfigSource> getConfigSources(ConfigSourceContext context) {
    Map<String, String> entries = new HashMap<>();
    for (String listener : List.of("extender", "api", "webhook")) {
      String directory =
          context.getValue("berth." + listener + ".tls.dir").getValueOrDefault("").strip();
      if (!directory.isEmpty()) {
        String entry = "quarkus.tls." + listener;
        entries.put(entry + ".key-store.pem.0.cert", directory + "/tls.crt");
        entries.put(entry + ".key-store.pem.0.key", directory + "/tls.key");
        if (listener.equals("extender")) {
          entries.put(entry + ".trust-store.pem.certs", directory + "/ca.crt");
        }
      }
    }
    return List.of(new PropertiesConfigSource(entries, "Berth's TLS directories", 100));
  }
}
