/** What is done about the objects that make the planner fail. */
@NullMarked
package dev.berth.core.fault;

import org.jspecify.annotations.NullMarked;
