package dev.berth.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cli.CannedServer.Asked;
import dev.berth.tls.Certificate;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FindingTheServiceTest {
  private static final String EMPTY = "{\"items\": [], \"total\": 0}";

  @TempDir static Path home;
  private static CannedServer plain;
  private static CannedServer secure;
  private static String trusting;
  private static Path kubeconfig;

  @BeforeAll
  static void start() throws IOException {
    Certificate certificate = Certificate.forName("berth", home);
    plain = new CannedServer();
    secure = new CannedServer(certificate);
    trusting =
        "--certificate-authority=" + Files.writeString(home.resolve("ca.crt"), certificate.pem());
    Files.writeString(home.resolve("client.key"), certificate.keyPem());
    Files.writeString(home.resolve("token"), "from-file\n");
    Path plugin =
        Files.writeString(
            home.resolve("log in"),
            """
            #!/bin/sh
            echo "Logging in" >&2
            echo '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential",
                   "status": {"token": "from-plugin"}}'
            """);
    assertThat(plugin.toFile().setExecutable(true)).isTrue();
    kubeconfig =
        Files.writeString(
            home.resolve("config"),
            """
            current-context: static
            clusters:
            - {name: secure, cluster: {server: "%s", certificate-authority: ca.crt}}
            - {name: plain, cluster: {server: "%s"}}
            users:
            - {name: static, user: {token: written}}
            - {name: file, user: {tokenFile: token}}
            - {name: anonymous, user: {}}
            - {name: certified, user: {client-certificate: ca.crt, client-key: client.key}}
            - {name: failing, user: {exec: {command: "false"}}}
            - {name: lacking, user: {exec: {command: ./absent, installHint: Install it first}}}
            - name: plugin
              user:
                exec: {apiVersion: client.authentication.k8s.io/v1, command: "%s", interactiveMode: Never}
            contexts:
            - {name: static, context: {cluster: secure, user: static, namespace: vision}}
            - {name: file, context: {cluster: secure, user: file}}
            - {name: plugin, context: {cluster: secure, user: plugin}}
            - {name: anonymous, context: {cluster: secure, user: anonymous}}
            - {name: certified, context: {cluster: secure, user: certified}}
            - {name: failing, context: {cluster: secure, user: failing}}
            - {name: lacking, context: {cluster: secure, user: lacking}}
            - {name: plain, context: {cluster: plain, user: static}}
            """
                .formatted(secure.url(), plain.url(), plugin));
  }

  @AfterAll
  static void stop() {
    plain.close();
    secure.close();
  }

  @BeforeEach
  void forget() {
    plain.asked();
    secure.asked();
  }

  @ParameterizedTest
  @CsvSource({
    "--context=static, written",
    "--context=file, from-file",
    "--context=plugin, from-plugin",
    "--token=given, given"
  })
  void anHttpsServerGetsTheBearerToken(String option, String token) {
    secure.answers(EMPTY);

    run("nodes", "-s", secure.url(), trusting, option).output();

    assertThat(secure.asked()).extracting(Asked::authorization).containsExactly("Bearer " + token);
  }

  @ParameterizedTest
  @CsvSource({
    "--context=static, written",
    "--context=file, from-file",
    "--context=plugin, from-plugin",
    "--token=given, given"
  })
  void soDoesTheApiServer(String option, String token) {
    secure.answers(EMPTY).answers(EMPTY);

    run("nodes", option);

    assertThat(secure.asked())
        .extracting(Asked::authorization)
        .containsExactly("Bearer " + token, "Bearer " + token);
  }

  @Test
  void noTokenTravelsOverPlainHttp() {
    plain.answers(EMPTY).answers(EMPTY).answers(EMPTY);

    run("nodes", "-s", plain.url()).output();
    run("nodes", "--context=plain");
    Cli explicit = run("nodes", "-s", plain.url(), "--token=secret");

    assertThat(plain.asked()).extracting(Asked::authorization).containsExactly(null, null, null);
    assertThat(explicit.exitCode()).isEqualTo(2);
    assertThat(explicit.err()).contains("--token needs an https --server").doesNotContain("secret");
  }

  @Test
  void aClientCertificateIsShownToTheApiServerAlone() {
    secure.answers(EMPTY).answers(EMPTY).answers(EMPTY);

    run("nodes", "--context=certified");
    run("nodes", "--context=certified", "-s", secure.url(), trusting).output();

    assertThat(secure.asked())
        .extracting(Asked::showedCertificate)
        .containsExactly(true, true, false);
  }

  @Test
  void aCredentialPluginThatFailsIsNamed() {
    assertFails(run("status", "--context=failing"), "plugin false failed with exit code 1");
    assertFails(run("status", "--context=lacking"), "cannot run", "./absent", "Install it first");
  }

  @Test
  void aServerThatIsNotTrustedGetsNothing() {
    assertFails(run("nodes", "-s", secure.url()), "--certificate-authority");
    assertThat(secure.asked()).isEmpty();
  }

  @Test
  void aRedirectIsNotFollowed() {
    secure.answers(302, "");

    assertFails(run("nodes", "-s", secure.url(), trusting), "HTTP 302");
    assertThat(secure.asked()).hasSize(1);
  }

  @Test
  void aRefusalSaysSoIfNoTokenWasSent() {
    secure.answers(401, "{\"error\": \"a token is needed\"}");

    assertFails(
        run("nodes", "-s", secure.url(), trusting, "--context=anonymous"),
        "a token is needed",
        "--token");
  }

  @ParameterizedTest
  @CsvSource({
    "--context=static, namespace=vision&",
    "--context=file, namespace=default&",
    "-na&b c, namespace=a%26b%20c&",
    "-A, ''"
  })
  void theNamespaceIsTheContextsUnlessOneIsGiven(String option, String query) {
    plain.answers(EMPTY);

    run("workloads", "-s", plain.url() + "/behind/", option).output();

    assertThat(plain.asked().get(0).uri())
        .startsWith("/behind/api/v1/workloads?" + query + "limit=");
  }

  @Test
  void withNoServiceEachAttemptIsNamed() {
    secure.answers(EMPTY).answers(EMPTY).answers(403, "{\"message\": \"events is forbidden\"}");

    assertFails(
        run("why", "train-0"),
        "This machine: you run no",
        "The cluster: no pod of Berth in any namespace",
        "The pod's Events: events is forbidden",
        "--server");
  }

  @Test
  void aServerThatDoesNotListenIsNamed() throws IOException {
    try (Socket deaf = new Socket()) {
      deaf.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      String url = "http://127.0.0.1:" + deaf.getLocalPort();

      assertFails(run("status", "-s", url), "no answer from " + url, "refused");
    }
  }

  @Test
  void somethingOtherThanBerthIsRecognised() {
    plain.answers("<html>Welcome</html>");

    assertFails(run("status", "-s", plain.url()), "not as Berth's API does");
  }

  @Test
  void badFilesAndContextsAreNamed() throws IOException {
    Path empty = Files.writeString(home.resolve("empty"), "");
    Path broken = Files.writeString(home.resolve("broken"), "users: [{token: secret");

    assertFails(run("status", "--context=statik"), "there is no context statik in " + kubeconfig);
    assertFails(
        run("status", "-s", secure.url(), "--certificate-authority=" + empty),
        empty + ": it has none");
    assertFails(run("status", "-s", secure.url(), "--token=two\nsecret"), "line breaks");
    assertFails(Cli.run("status", "--kubeconfig=" + home.resolve("gone")), "gone is not a file");
    assertFails(Cli.run("status", "--kubeconfig=" + broken), "cannot read " + broken);
  }

  @Test
  void aKubeconfigSavedOnWindowsIsRead() throws IOException {
    Path saved =
        Files.writeString(
            home.resolve("windows"), "\uFEFF" + Files.readString(kubeconfig).replace("\n", "\r\n"));
    plain.answers(EMPTY);

    assertThat(Cli.run("workloads", "--kubeconfig=" + saved, "-s", plain.url()).err())
        .contains("namespace vision");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"berth:8080", "ftp://berth", "https://", "https://me:secret@berth", "http://a b"})
  void aServerThatIsNoUrlIsWrongUsage(String server) {
    Cli result = run("status", "--server", server);

    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err().lines().findFirst().orElseThrow()).contains("--server");
  }

  private static void assertFails(Cli result, String... words) {
    assertThat(result.exitCode()).as(result.err()).isEqualTo(1);
    assertThat(result.out()).isEmpty();
    assertThat(result.err())
        .startsWith("berth: ")
        .containsSubsequence(words)
        .doesNotContain("secret");
  }

  private static Cli run(String... args) {
    return Cli.run(
        Stream.concat(Stream.of("--kubeconfig", kubeconfig.toString()), Stream.of(args))
            .toArray(String[]::new));
  }
}
