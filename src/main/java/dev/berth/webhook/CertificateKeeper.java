package dev.berth.webhook;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.quarkus.tls.BaseTlsConfiguration;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.PemKeyCertOptions;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigInteger;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Date;
import java.util.Objects;
import java.util.function.Consumer;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemWriter;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Makes and renews this replica's certificate for the webhook. Each replica has its own, so no key
 * leaves its process, and no replica needs to read Secrets.
 */
final class CertificateKeeper extends BaseTlsConfiguration {
  private static final Logger LOG = Logger.getLogger(CertificateKeeper.class);
  private static final Duration VALIDITY = Duration.ofDays(365);
  private static final Duration RENEW_AFTER = Duration.ofDays(240);
  private static final Duration CLOCK_SKEW = Duration.ofHours(1);

  private record Issued(String certificate, PemKeyCertOptions pems, KeyStore store, Instant at) {}

  private final String serverName;
  private final Vertx vertx;
  private final Consumer<String> trust;
  private final InstantSource clock;
  private volatile Issued inUse;
  private @Nullable String trouble;

  /**
   * Makes the first certificate, or throws an {@link IllegalArgumentException}.
   *
   * @param trust has the API server trust a certificate, if it does not yet
   */
  CertificateKeeper(String serverName, Vertx vertx, Consumer<String> trust, InstantSource clock) {
    this.serverName = serverName;
    this.vertx = vertx;
    this.trust = trust;
    this.clock = clock;
    inUse = issue();
  }

  @Override
  public KeyStore getKeyStore() {
    return inUse.store();
  }

  @Override
  public KeyCertOptions getKeyStoreOptions() {
    return inUse.pems();
  }

  /** There are no files that could be unusable. */
  @Override
  public boolean reload() {
    return true;
  }

  /** Returns whether the API server trusts the certificate. A new one is used only once it does. */
  synchronized boolean check() {
    try {
      Issued wanted = inUse.at().plus(RENEW_AFTER).isAfter(clock.instant()) ? inUse : issue();
      trust.accept(wanted.certificate());
      inUse = wanted;
      trouble = null;
    } catch (KubernetesClientException | IllegalArgumentException failure) {
      if (!Objects.equals(trouble, failure.getMessage())) {
        LOG.warnf(
            "The API server may not trust the webhook's certificate yet: %s", failure.getMessage());
      }
      trouble = String.valueOf(failure.getMessage());
    }
    return trouble == null;
  }

  private Issued issue() {
    Instant now = clock.instant();
    try {
      KeyPair keys = KeyPairGenerator.getInstance("EC").generateKeyPair();
      X500Name name = new X500Name("CN=berth-webhook");
      X509CertificateHolder certificate =
          new JcaX509v3CertificateBuilder(
                  name,
                  new BigInteger(127, new SecureRandom()),
                  Date.from(now.minus(CLOCK_SKEW)),
                  Date.from(now.plus(VALIDITY)),
                  name,
                  keys.getPublic())
              .addExtension(
                  Extension.subjectAlternativeName,
                  false,
                  new GeneralNames(new GeneralName(GeneralName.dNSName, serverName)))
              .build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate()));
      String text = pem("CERTIFICATE", certificate.getEncoded());
      PemKeyCertOptions pems =
          new PemKeyCertOptions()
              .setCertValue(Buffer.buffer(text))
              .setKeyValue(Buffer.buffer(pem("PRIVATE KEY", keys.getPrivate().getEncoded())));
      return new Issued(text, pems, pems.loadKeyStore(vertx), now);
    } catch (Exception failure) {
      throw new IllegalArgumentException(
          "cannot make a certificate: " + failure.getMessage(), failure);
    }
  }

  private static String pem(String type, byte[] content) throws IOException {
    StringWriter text = new StringWriter();
    try (PemWriter writer = new PemWriter(text)) {
      writer.writeObject(new PemObject(type, content));
    }
    return text.toString();
  }
}
