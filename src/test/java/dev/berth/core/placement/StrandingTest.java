package dev.berth.core.placement;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.PlannerRig;
import dev.berth.core.model.Resources;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StrandingTest {
  private static final Resources SMALL = shape(16, 64, 2);
  private static final Resources LARGE = shape(96, 384, 8);

  private final PlannerRig rig = new PlannerRig();

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "half a share is enough, 12, 48, 1, small",
    "too little cpu would be left, 13, 8, 1, large",
    "too little memory would be left, 1, 49, 1, large",
    "no device would be left, 16, 64, 2, small"
  })
  void packTakesTheTighterNodeUnlessThatStrandsADevice(
      String story, int cpus, int gibibytes, int gpus, String expected) {
    rig.nodes(node("small", "a", SMALL), node("large", "a", LARGE))
        .add(pod("p", shape(cpus, gibibytes, gpus)));

    assertThat(rig.nodeOf("p")).isEqualTo(expected);
  }

  @Test
  void aDeviceIsStrandedRatherThanAPodKeptWaiting() {
    rig.nodes(node("small", "a", SMALL)).add(pod("p", shape(16, 64, 1)));

    assertThat(rig.nodeOf("p")).isEqualTo("small");
  }

  @Test
  void aPlentifulDeviceBesideTheGpusDoesNotCount() {
    Resources shares = Resources.of("rdma/shared", 1000);
    rig.nodes(node("small", "a", SMALL.plus(shares)), node("large", "a", LARGE.plus(shares)))
        .add(pod("p", SMALL.plus(Resources.of("rdma/shared", 1))));

    assertThat(rig.nodeOf("p")).isEqualTo("small");
  }

  private static Resources shape(int cpus, long gibibytes, int gpus) {
    return cpus(cpus).plus(Resources.of(Resources.MEMORY, gibibytes << 30)).plus(gpus(gpus));
  }
}
