package dev.berth.cli.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KubeconfigTest {
  @TempDir Path home;

  @Test
  void filesAreMergedAndTheFirstToDefineANameWins() throws IOException {
    Path empty = Files.writeString(home.resolve("empty"), "");
    Path first =
        Files.writeString(
            home.resolve("first"),
            "contexts: [{name: a, context: {cluster: c, user: u, namespace: first}}]\nusers: null");
    Path second =
        Files.writeString(
            Files.createDirectory(home.resolve("elsewhere")).resolve("second"),
            """
            {"current-context": "a",
             "contexts": [{"name": "a", "context": {"namespace": "second"}}],
             "clusters": [{"name": "c", "cluster": {"server": "https://c.example"}}],
             "users": [{"name": "u", "user": {"tokenFile": "token", "as": "ann", "as-groups": ["lab"]}}]}
            """);
    Files.writeString(second.resolveSibling("token"), "beside-it\n");

    Kubeconfig merged =
        new Kubeconfig(
            null,
            null,
            Map.of("KUBECONFIG", home.resolve("gone") + "::" + empty + ":" + first + ":" + second));

    assertThat(merged.namespace()).isEqualTo("first");
    assertThat(merged.server()).isEqualTo("https://c.example");
    Config client = merged.apiServer(null).orElseThrow();
    assertThat(client.getOauthTokenProvider().getToken()).isEqualTo("beside-it");
    assertThat(client.getImpersonateUsername()).isEqualTo("ann");
    assertThat(client.getImpersonateGroups()).containsExactly("lab");
  }

  @Test
  void anHttpProxyServesAnHttpsServer() throws IOException {
    Path file =
        Files.writeString(
            home.resolve("config"),
            """
    current-context: a
    contexts: [{name: a, context: {cluster: c}}]
    clusters: [{name: c, cluster: {server: "https://c.example", proxy-url: "http://own.example:3128"}}]
    """);

    assertThat(new Kubeconfig(file, null, Map.of()).apiServer(null).orElseThrow().getHttpsProxy())
        .isEqualTo("http://own.example:3128");
  }

  @Test
  void entriesThatLackAPartAndFilesOfCommentsArePassedOver() throws IOException {
    Path comment = Files.writeString(home.resolve("comment"), "# Nothing yet\n");
    Path file =
        Files.writeString(
            home.resolve("config"),
            """
    current-context: a
    contexts: [{name: a, context: {cluster: c}}, {name: b, context: {cluster: bare}}]
    clusters: [{cluster: {server: "https://x.example"}}, {name: bare, cluster: {}}, {name: c, cluster: {server: "https://c.example"}}]
    users: [{user: {}}]
    """);
    Map<String, String> both = Map.of("KUBECONFIG", comment + ":" + file);

    assertThat(new Kubeconfig(null, null, both).server()).isEqualTo("https://c.example");
    assertThat(new Kubeconfig(null, "b", both).apiServer(null)).isEmpty();
    assertThat(new Kubeconfig(null, "b", both).lack())
        .isEqualTo("the context b names no cluster that has a server");
  }

  @Test
  void withNoFileItSaysWhereItLooked() {
    Kubeconfig none = new Kubeconfig(null, null, Map.of("HOME", home.toString()));

    assertThat(none.namespace()).isEqualTo("default");
    assertThat(none.apiServer(null)).isEmpty();
    assertThat(none.lack()).isEqualTo("there is no kubeconfig at " + home.resolve(".kube/config"));
  }

  @ParameterizedTest
  @CsvSource({
    "https://c.example, '', HTTP @ proxy.example/<unresolved>:3128",
    "https://c.example, socks5://own.example, SOCKS @ own.example/<unresolved>:1080",
    "https://c.corp.example, '', DIRECT",
    "https://notcorp.example, '', HTTP @ proxy.example/<unresolved>:3128",
    "https://192.0.2.7:6443, '', DIRECT",
    "https://127.0.0.1:6443, '', DIRECT",
    "http://c.example, '', DIRECT"
  })
  void aProxyIsChosenAsKubectlWould(URI server, String configured, String chosen) {
    Map<String, String> environment =
        Map.of("HTTPS_PROXY", "proxy.example:3128", "no_proxy", "192.0.2.0/24, .corp.example");

    assertThat(Proxies.forServer(server, configured, environment)).hasToString(chosen);
  }
}
