package dev.berth.web.console;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** A headless browser with a profile of its own. */
public final class Chromium implements AutoCloseable {
  private static final List<String> COMMAND =
      List.of(
          "chromium",
          "--headless",
          "--disable-gpu",
          "--disable-quic",
          "--no-first-run",
          "--disable-background-networking",
          "--disable-component-update",
          "--disable-sync",
          "--remote-debugging-port=0");

  private final Process process;
  private final Path portFile;

  private Chromium(Process process, Path profile) {
    this.process = process;
    portFile = profile.resolve("DevToolsActivePort");
  }

  /** Skips the test if there is no Chromium, unless the test programs are required. */
  public static Chromium start(Path profile, String... options) throws IOException {
    List<String> command = new ArrayList<>(COMMAND);
    command.add("--user-data-dir=" + profile);
    if ("root".equals(System.getProperty("user.name"))) {
      command.add("--no-sandbox");
    }
    command.addAll(List.of(options));
    command.add("about:blank");
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().put("TMPDIR", profile.toString());
    try {
      return new Chromium(
          builder
              .redirectErrorStream(true)
              .redirectOutput(profile.resolve("chromium.log").toFile())
              .start(),
          profile);
    } catch (IOException missing) {
      assumeTrue(Boolean.getBoolean("berth.sandbox.required"), "chromium is not on PATH");
      throw missing;
    }
  }

  /** The option that has it trust this one certificate besides its own authorities. */
  public static String trusting(Path certificate) throws IOException, GeneralSecurityException {
    try (InputStream pem = Files.newInputStream(certificate)) {
      byte[] key =
          CertificateFactory.getInstance("X.509")
              .generateCertificate(pem)
              .getPublicKey()
              .getEncoded();
      return "--ignore-certificate-errors-spki-list="
          + Base64.getEncoder().encodeToString(MessageDigest.getInstance("SHA-256").digest(key));
    }
  }

  /** A new tab, which expects to talk to {@code origin} alone. */
  public Tab open(URI origin) throws IOException, InterruptedException {
    await("Chromium to listen")
        .atMost(Duration.ofMinutes(1))
        .until(() -> Files.exists(portFile) && Files.readAllLines(portFile).size() > 1);
    URI newTab =
        URI.create("http://127.0.0.1:" + Files.readAllLines(portFile).get(0) + "/json/new");
    String created =
        HttpClient.newHttpClient()
            .send(
                HttpRequest.newBuilder(newTab).PUT(BodyPublishers.noBody()).build(),
                BodyHandlers.ofString())
            .body();
    return new Tab(
        URI.create(DevTools.parse(created).path("webSocketDebuggerUrl").asText()), origin);
  }

  /** Waits for the children too, since they write to the profile, which is about to be deleted. */
  @Override
  public void close() {
    List<ProcessHandle> children = process.descendants().toList();
    process.destroyForcibly().onExit().join();
    children.forEach(ProcessHandle::destroyForcibly);
    await().until(() -> children.stream().allMatch(child -> child.info().command().isEmpty()));
  }
}
