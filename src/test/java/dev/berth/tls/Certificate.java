package dev.berth.tls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A self-signed certificate for 127.0.0.1 and one name, made by the JDK's keytool. */
public record Certificate(KeyStore store, String pem, String keyPem) {
  private static final String ALIAS = "key";
  private static final String PASSWORD = "throwaway";

  public static Certificate forName(String name, Path scratch) {
    return forName(name, scratch, 90);
  }

  public static Certificate forName(String name, Path scratch, int days) {
    try {
      Path file = Files.createTempDirectory(scratch, name).resolve("store.p12");
      Process keytool =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                  "-genkeypair",
                  "-keyalg",
                  "EC",
                  "-alias",
                  ALIAS,
                  "-dname",
                  "CN=" + name,
                  "-ext",
                  "san=ip:127.0.0.1,dns:" + name,
                  "-validity",
                  Integer.toString(days),
                  "-keystore",
                  file.toString(),
                  "-storepass",
                  PASSWORD)
              .redirectErrorStream(true)
              .start();
      String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
      assertThat(keytool.onExit().join().exitValue()).as(output).isZero();
      KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
      return new Certificate(
          store,
          encode("CERTIFICATE", store.getCertificate(ALIAS).getEncoded()),
          encode("PRIVATE KEY", store.getKey(ALIAS, PASSWORD.toCharArray()).getEncoded()));
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException("cannot make a certificate", e);
    }
  }

  public Instant expiry() {
    try {
      return ((X509Certificate) store.getCertificate(ALIAS)).getNotAfter().toInstant();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Writes or rotates a Secret's volume as the kubelet does: by swapping one link. */
  public Path mount(Path volume, Certificate... trusted) {
    try {
      Path version = Files.createTempDirectory(Files.createDirectories(volume), "..version");
      Files.writeString(version.resolve("tls.crt"), pem);
      Files.writeString(version.resolve("tls.key"), keyPem);
      Files.writeString(
          version.resolve("ca.crt"),
          Arrays.stream(trusted).map(Certificate::pem).collect(joining()));
      Path link = Files.createSymbolicLink(volume.resolve("..data_tmp"), version.getFileName());
      Files.move(link, volume.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
      for (String name : List.of("tls.crt", "tls.key", "ca.crt")) {
        if (!Files.isSymbolicLink(volume.resolve(name))) {
          Files.createSymbolicLink(volume.resolve(name), Path.of("..data", name));
        }
      }
      return volume;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A client that trusts this certificate, and presents {@code own} unless that is null. */
  public HttpClient caller(Certificate own) {
    try {
      KeyManager[] keys = null;
      if (own != null) {
        KeyManagerFactory factory = KeyManagerFactory.getInstance("PKIX");
        factory.init(own.store, PASSWORD.toCharArray());
        keys = factory.getKeyManagers();
      }
      TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
      trust.init(store);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys, trust.getTrustManagers(), null);
      return HttpClient.newBuilder().sslContext(context).build();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static String encode(String type, byte[] der) {
    String text = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
    return "-----BEGIN " + type + "-----\n" + text + "\n-----END " + type + "-----\n";
  }
}
