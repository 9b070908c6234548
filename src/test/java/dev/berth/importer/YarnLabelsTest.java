package dev.berth.importer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.kube.proposal.TreeCheck;
import org.junit.jupiter.api.Test;

class YarnLabelsTest extends YarnFiles {
  private static final String TREE =
      "root.queues=p,q; root.p.capacity=50; root.q.capacity=50; root.p.queues=a,b;"
          + "root.p.a.capacity=50; root.p.b.capacity=50;";
  private static final String GPU =
      TREE
          + "root.p.accessible-node-labels=GPU; root.p.accessible-node-labels.GPU.capacity=100;"
          + "root.p.a.accessible-node-labels.GPU.capacity=100;";

  @Test
  void aLabelBecomesAnExclusivePartitionWithEachQueuesShare() {
    Imported imported =
        imported(
            GPU
                + "root.p.b.accessible-node-labels.GPU.maximum-capacity=40;"
                + "root.p.a.default-node-label-expression=GPU");

    assertThat(imported.manifests().get(0).object().path("spec"))
        .hasToString(
            "{\"nodeSelector\":{\"matchLabels\":{\"berth.dev/partition\":\"gpu\"}},\"mode\":\"Exclusive\"}");
    assertThat(imported.queue("a", "/partitions"))
        .isEqualTo("[{'name':'gpu','guarantee':{'cpu':'100%','memory':'100%'}}]");
    assertThat(imported.queue("a", "/defaultPartition")).isEqualTo("'gpu'");
    assertThat(imported.queue("b", "/partitions"))
        .isEqualTo("[{'name':'gpu','max':{'cpu':'40%','memory':'40%'}}]");
    assertThat(imported.queue("q", "/partitions")).isEqualTo("[{'name':'gpu'}]");
    assertThat(imported.report())
        .contains("kubectl label node NODE berth.dev/partition=gpu", "exclusivity=false")
        .doesNotContain("accessible-node-labels");
    assertThat(TreeCheck.ofWholeTree(imported.manifests()).problems()).isEmpty();
  }

  @Test
  void noQueueGainsALabelThatItOrItsParentLacked() {
    Imported imported =
        imported(
            GPU
                + "root.q.accessible-node-labels= ; root.p.b.accessible-node-labels=ssd;"
                + "root.p.default-node-label-expression=GPU");

    assertThat(imported.queue("q", "/partitions")).isEmpty();
    assertThat(imported.queue("b", "/partitions")).isEqualTo("[]");
    assertThat(imported.queue("b", "/defaultPartition")).isEqualTo("'default'");
    assertThat(imported.report()).contains("parent has no access to this label");
    assertThat(TreeCheck.ofWholeTree(imported.manifests()).problems()).isEmpty();
  }

  @Test
  void aShareAboveItsMaximumOrADefaultWithoutAccessIsRefused() {
    assertThat(refusal(scheduler(GPU + "root.p.a.accessible-node-labels.GPU.maximum-capacity=40")))
        .contains("for label GPU, root.p.a is guaranteed 100% of the cluster");
    assertThat(refusal(scheduler(GPU + "root.p.a.default-node-label-expression=ssd")))
        .contains("the queue has no access to this label");
  }
}
