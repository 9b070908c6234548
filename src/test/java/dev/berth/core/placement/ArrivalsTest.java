package dev.berth.core.placement;

import static dev.berth.core.Facts.START;
import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.PlannerRig;
import dev.berth.core.model.ControllerInfo;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ArrivalsTest {
  private static final int RACKS = 5;
  private static final int NODES_A_RACK = 6;
  private static final int PODS_A_JOB = 4;
  private static final int JOBS = 12;

  /** A pod takes half a node, so three Jobs fill a rack. */
  @Test
  void jobsAndGangsGetARackEachInWhateverOrderTheirPodsAppear() {
    for (int seed = 0; seed < 200; seed++) {
      PlannerRig rig = new PlannerRig();
      for (int i = 0; i < RACKS * NODES_A_RACK; i++) {
        rig.planner.putNode(node(i % RACKS + "-" + i, "rack" + i % RACKS, cpus(32).plus(gpus(8))));
      }
      List<PodFacts> pods = new ArrayList<>();
      for (int job = 0; job < JOBS; job++) {
        rig.planner.putController(
            new ControllerInfo("team", "Job", "job" + job, START, PODS_A_JOB));
        for (int i = 0; i < PODS_A_JOB; i++) {
          pods.add(member(job, i));
        }
      }
      Collections.shuffle(pods, new Random(seed));

      pods.forEach(rig::add);

      for (int job = 0; job < JOBS; job++) {
        assertThat(rig.nodesOf("job" + job + "-").stream().map(node -> node.charAt(0)).distinct())
            .as("the racks of job %d, with seed %d", job, seed)
            .hasSize(1);
      }
    }
  }

  /** In turn: cpu pods, GPU pods, and a gang of GPU pods. */
  private static PodFacts member(int job, int index) {
    String name = "job" + job;
    PodFacts pod =
        pod(name + "-" + index, cpus(16).plus(gpus(job % 3 == 0 ? 0 : 4))).ownedBy("Job", name);
    return job % 3 == 2 ? pod.gang(name, PODS_A_JOB) : pod;
  }
}
