package dev.berth.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.vertx.core.Vertx;
import io.vertx.core.net.PemKeyCertOptions;
import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class CertificateKeeperTest {
  private static final Vertx VERTX = Vertx.vertx();

  private Instant now = Instant.parse("2030-01-01T00:00:00Z");
  private String bundle = "";
  private boolean refuses;

  private CertificateKeeper keeper() {
    return new CertificateKeeper(
        "berth-webhook.berth.svc",
        VERTX,
        certificate -> {
          if (refuses) {
            throw new KubernetesClientException("forbidden");
          }
          bundle = bundle.contains(certificate) ? bundle : CaBundle.with(bundle, certificate);
        },
        () -> now);
  }

  @AfterAll
  static void stop() {
    VERTX.close().toCompletionStage().toCompletableFuture().join();
  }

  private static String inUse(CertificateKeeper keeper) {
    return ((PemKeyCertOptions) keeper.getKeyStoreOptions()).getCertValue().toString();
  }

  private static X509Certificate parsed(CertificateKeeper keeper) throws Exception {
    return (X509Certificate)
        CertificateFactory.getInstance("X.509")
            .generateCertificate(
                new ByteArrayInputStream(inUse(keeper).getBytes(StandardCharsets.UTF_8)));
  }

  @Test
  void itStaysValidAndTrustedForYears() throws Exception {
    CertificateKeeper keeper = keeper();
    for (int week = 0; week < 200; week++) {
      assertThat(keeper.check()).isTrue();
      assertThat(bundle).contains(inUse(keeper));
      assertThat(parsed(keeper).getNotAfter().toInstant()).isAfter(now.plus(Duration.ofDays(100)));
      now = now.plus(Duration.ofDays(7));
    }
    assertThat(parsed(keeper).getSubjectAlternativeNames())
        .containsExactly(List.of(2, "berth-webhook.berth.svc"));
  }

  @Test
  void aNewOneIsNotUsedUntilItIsTrusted() {
    CertificateKeeper keeper = keeper();
    String first = inUse(keeper);
    now = now.plus(Duration.ofDays(300));
    refuses = true;

    assertThat(keeper.check()).isFalse();

    assertThat(inUse(keeper)).isEqualTo(first);
  }

  @Test
  void manyRestartsDoNotGrowTheBundleForEver() {
    IntStream.range(0, 40).forEach(restart -> keeper().check());
    CertificateKeeper keeper = keeper();
    keeper.check();

    assertThat(bundle.split("BEGIN", -1)).hasSize(1 + 32);
    assertThat(bundle).endsWith(inUse(keeper));
  }
}
