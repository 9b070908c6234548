package dev.berth.kube.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import dev.berth.kube.Clients;
import dev.berth.sandbox.FakeNode;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBindingBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

@RealCluster
class WatchAgeIT {
  private static final Duration CLEARLY = Duration.ofSeconds(1);

  @Test
  void onlyAFailingWatchGrowsOld(Cluster cluster) {
    // Made last, it is the youngest unless the others hear from the API server.
    try (Mirror<?, ?> nodes = mirror(cluster, "", "nodes", false);
        Mirror<?, ?> withoutCrd = mirror(cluster, "example.com", "absents", true);
        Mirror<?, ?> failing = mirror(cluster, "example.com", "absents", false)) {
      var unused = failing.start();
      withoutCrd.start().join();
      nodes.start().join();

      await().until(() -> failing.age().minus(withoutCrd.age()).compareTo(CLEARLY) > 0);
      cluster.create(FakeNode.named("n1").build());

      await()
          .untilAsserted(() -> assertThat(failing.age().minus(nodes.age())).isGreaterThan(CLEARLY));
    }
  }

  @Test
  void aKindThatIsAbsentOrForbiddenHoldsUpNothingAndIsServedOnlyOnceListed(Cluster cluster) {
    cluster.create(FakeNode.named("n1").build());
    Config stranger =
        new ConfigBuilder(cluster.client().getConfiguration())
            .withImpersonateUsername("stranger")
            .build();
    List<String> heard = new CopyOnWriteArrayList<>();
    try (KubernetesClient client = Clients.connect(stranger);
        Mirror<?, ?> absent = mirror(cluster, "example.com", "absents", false);
        Mirror<?, ?> nodes =
            new Mirror<>(
                "nodes",
                client.nodes(),
                false,
                node -> node.getMetadata().getName(),
                (before, after) -> heard.add(after))) {
      absent.mayBeUnserved(new Serving(() -> false, served -> heard.add("absents " + served)));
      nodes.mayBeUnserved(new Serving(() -> true, served -> heard.add("nodes " + served)));

      absent.start().join();
      nodes.start().join();

      assertThat(heard).containsExactly("absents false", "nodes false");
      assertThat(List.of(absent, nodes)).allMatch(Mirror::isCurrent);

      cluster.create(
          new ClusterRoleBindingBuilder()
              .withNewMetadata()
              .withGenerateName("stranger-")
              .endMetadata()
              .withNewRoleRef("rbac.authorization.k8s.io", "ClusterRole", "system:kube-scheduler")
              .addNewSubject()
              .withKind("User")
              .withName("stranger")
              .endSubject()
              .build());

      await().untilAsserted(() -> assertThat(heard).endsWith("nodes false", "n1", "nodes true"));
    }
  }

  private static Mirror<?, ?> mirror(Cluster cluster, String group, String plural, boolean custom) {
    ResourceDefinitionContext kind =
        new ResourceDefinitionContext.Builder()
            .withGroup(group)
            .withVersion("v1")
            .withPlural(plural)
            .withNamespaced(false)
            .build();
    return new Mirror<>(
        plural,
        cluster.client().genericKubernetesResources(kind),
        custom,
        object -> object.getMetadata().getName(),
        (before, after) -> {});
  }
}
