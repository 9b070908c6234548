package dev.berth.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CertificateKeeperTest {
  @TempDir Path directory;

  private Instant now = Instant.parse("2030-01-01T00:00:00Z");
  private String bundle = "";
  private boolean refuses;

  private CertificateKeeper keeper() {
    return new CertificateKeeper(
        "berth-webhook.berth.svc",
        directory,
        certificate -> {
          if (refuses) {
            throw new KubernetesClientException("forbidden");
          }
          bundle = bundle.contains(certificate) ? bundle : CaBundle.with(bundle, certificate);
        },
        () -> now);
  }

  private String inUse() throws IOException {
    return Files.readString(directory.resolve("tls.crt"));
  }

  private X509Certificate parsed() throws Exception {
    return (X509Certificate)
        CertificateFactory.getInstance("X.509")
            .generateCertificate(
                new ByteArrayInputStream(inUse().getBytes(StandardCharsets.UTF_8)));
  }

  @Test
  void itStaysValidAndTrustedForYears() throws Exception {
    CertificateKeeper keeper = keeper();
    for (int week = 0; week < 200; week++) {
      assertThat(keeper.check()).isTrue();
      assertThat(bundle).contains(inUse());
      assertThat(parsed().getNotAfter().toInstant()).isAfter(now.plus(Duration.ofDays(100)));
      now = now.plus(Duration.ofDays(7));
    }
    assertThat(parsed().getSubjectAlternativeNames())
        .containsExactly(List.of(2, "berth-webhook.berth.svc"));
  }

  @Test
  void aNewOneIsNotUsedUntilItIsTrusted() throws IOException {
    CertificateKeeper keeper = keeper();
    String first = inUse();
    now = now.plus(Duration.ofDays(300));
    refuses = true;

    assertThat(keeper.check()).isFalse();

    assertThat(inUse()).isEqualTo(first);
  }

  @Test
  void manyRestartsDoNotGrowTheBundleForEver() throws IOException {
    IntStream.range(0, 40).forEach(restart -> keeper().check());

    assertThat(bundle.split("BEGIN", -1)).hasSize(1 + 32);
    assertThat(bundle).endsWith(inUse());
  }
}
