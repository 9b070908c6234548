package dev.berth.cli.client;

import dev.berth.kube.actuator.ApiServer.Answer;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** A Berth that is called directly. Credentials exist only together with TLS. */
record Endpoint(URI url, Proxy proxy, @Nullable Secure secure) implements Transport {
  /** The token is empty if there is none. */
  record Secure(SSLSocketFactory sockets, String token) {}

  static Endpoint plain(URI url) {
    return new Endpoint(url, Proxies.forServer(url, "", System.getenv()), null);
  }

  static boolean isSecure(URI url) {
    return "https".equalsIgnoreCase(url.getScheme());
  }

  @Override
  public Answer send(String path, @Nullable String contentType, byte[] body) {
    try {
      HttpURLConnection connection = open(path);
      if (contentType != null) {
        connection.setRequestProperty("Content-Type", contentType);
        connection.setDoOutput(true);
        try (OutputStream out = connection.getOutputStream()) {
          out.write(body);
        }
      }
      int status = connection.getResponseCode();
      try (InputStream in =
          status < 400 ? connection.getInputStream() : connection.getErrorStream()) {
        return Answer.of(status, in == null ? new byte[0] : in.readAllBytes());
      }
    } catch (UnknownHostException failure) {
      throw new Unreachable(
          "no answer from " + url + ": " + failure.getMessage() + " does not resolve");
    } catch (IOException failure) {
      throw new Unreachable(
          failure.getCause() instanceof CertificateException
              ? "cannot trust " + url + " (see --certificate-authority)"
              : "no answer from " + url,
          failure);
    }
  }

  boolean sendsAToken() {
    return secure != null && !secure.token().isEmpty();
  }

  /** The server may stand behind a path of its own. */
  private URI resolve(String path) {
    return URI.create(url.toString().replaceFirst("/+$", "") + path);
  }

  @Override
  public String toString() {
    return url.toString();
  }

  private HttpURLConnection open(String path) throws IOException {
    HttpURLConnection connection = (HttpURLConnection) resolve(path).toURL().openConnection(proxy);
    if (secure != null && connection instanceof HttpsURLConnection https) {
      https.setSSLSocketFactory(secure.sockets());
      if (sendsAToken()) {
        https.addRequestProperty("Authorization", "Bearer " + secure.token());
      }
    }
    // A redirect would take the token to a server that the user did not name.
    connection.setInstanceFollowRedirects(false);
    connection.setRequestProperty("Accept", "application/json");
    connection.setRequestProperty("User-Agent", "berth");
    connection.setConnectTimeout(CONNECT_MILLIS);
    connection.setReadTimeout(READ_MILLIS);
    return connection;
  }
}
