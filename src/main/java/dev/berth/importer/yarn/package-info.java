/** Turns the configuration of YARN's CapacityScheduler into Queues and a policy. */
@NullMarked
package dev.berth.importer.yarn;

import org.jspecify.annotations.NullMarked;
