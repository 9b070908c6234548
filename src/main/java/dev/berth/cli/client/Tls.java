package dev.berth.cli.client;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Turns PEM into sockets. */
final class Tls {
  private Tls() {}

  /** They show no certificate, and with no trust they trust whom Java does. */
  static SSLSocketFactory sockets(TrustManager @Nullable [] trust) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(new KeyManager[0], trust, null);
      return context.getSocketFactory();
    } catch (GeneralSecurityException failure) {
      throw new IllegalStateException("cannot set up TLS: " + failure.getMessage(), failure);
    }
  }

  static TrustManager[] trusting(byte[] authorities, String source) {
    try {
      KeyStore store = KeyStore.getInstance("JKS");
      store.load(null, null);
      for (Certificate authority :
          CertificateFactory.getInstance("X.509")
              .generateCertificates(new ByteArrayInputStream(authorities))) {
        store.setCertificateEntry("authority-" + store.size(), authority);
      }
      if (store.size() == 0) {
        throw new CertificateException("it has none");
      }
      TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
      trust.init(store);
      return trust.getTrustManagers();
    } catch (IOException | GeneralSecurityException failure) {
      throw new IllegalArgumentException(
          "cannot read certificates from " + source + ": " + failure.getMessage(), failure);
    }
  }
}
