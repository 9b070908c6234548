package dev.berth.tls;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.arc.Arc;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.common.QuarkusTestResourceLifecycleManager;
import io.quarkus.tls.TlsConfigurationRegistry;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.eclipse.microprofile.config.ConfigProvider;

/**
 * Gives every {@code QuarkusTest} the directories of two listeners, whose files a test may swap.
 */
@QuarkusTestResource(SecretVolumes.class)
public final class SecretVolumes implements QuarkusTestResourceLifecycleManager {
  @Override
  public Map<String, String> start() {
    try {
      Path scratch = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "tls");
      Certificate any = Certificate.forName("any.test", scratch);
      return Map.of(
          "berth.extender.tls.dir",
          any.mount(scratch.resolve("extender"), any).toString(),
          "berth.api.tls.dir",
          any.mount(scratch.resolve("api"), any).toString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void stop() {}

  /** The extender's listener has mutual TLS, and the API's has not. */
  public static Path of(String listener) {
    return Path.of(
        ConfigProvider.getConfig().getValue("berth." + listener + ".tls.dir", String.class));
  }

  /** With the files that the listener's directory has now. */
  public static TlsEndpoints open(Vertx vertx, String listener) {
    TlsConfigurationRegistry registry =
        Arc.container().instance(TlsConfigurationRegistry.class).get();
    assertThat(registry.get(listener).orElseThrow().reload()).isTrue();
    return TlsEndpoints.of(vertx, registry, listener, of(listener));
  }
}
