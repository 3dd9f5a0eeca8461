import type { JSX } from "preact";
import type { FleetMachine, Job, Machine } from "./api/types";
import { moment } from "./format";
import { Status, Tag } from "./parts/labels";
import { Card, Facts, Table } from "./parts/layout";
import { Empty } from "./parts/notices";
import { linkTo } from "./route";

function systemText({ os, os_version: version }: Machine | FleetMachine): string {
  return version.includes(os) ? version : `${os} ${version}`;
}

function Engines({ of }: { of: Machine["engines"] }): JSX.Element {
  return (
    <>
      {of.map((engine) => (
        <span title={engine.reason ?? undefined}>
          <Tag tone={engine.test_double ? "doubt" : engine.available ? "good" : "plain"}>
            {engine.available
              ? `${engine.name} ${engine.test_double ? "(test double)" : (engine.version ?? "")}`
              : `no ${engine.name}`}
          </Tag>{" "}
        </span>
      ))}
    </>
  );
}

export function MachineFacts({ machine }: { machine: Machine }): JSX.Element {
  return (
    <Facts
      of={[
        ["Chip", machine.chip],
        ["Cores", machine.cpu_count],
        [
          "Memory",
          machine.memory_bytes === null ? "unknown" : `${Math.round(machine.memory_bytes / 2 ** 30)} GiB`,
        ],
        ["System", systemText(machine)],
        ["Build", machine.os_build],
        ["Engines", <Engines of={machine.engines} />],
        ["aneprof", machine.aneprof_version],
      ]}
    />
  );
}

function Doing({ machine, running }: { machine: FleetMachine; running: Job[] }): JSX.Element {
  if (machine.state === "stopped" || machine.state === "lost")
    return <span class="muted">since {moment(machine.seen_at)}</span>;
  if (machine.job === null) return <span class="muted">{machine.trouble}</span>;
  const name = running.find((job) => job.id === machine.job)?.model.name ?? "a job";
  return <a href={linkTo("jobs", machine.job)}>{name}</a>;
}

export function FleetCard({ machines, running }: { machines: FleetMachine[]; running: Job[] }): JSX.Element {
  return (
    <Card title="Machines">
      {machines.length === 0 ? (
        <Empty>No machine takes jobs yet. Start a daemon without --no-worker.</Empty>
      ) : (
        <Table headings={["Machine", "State", "Chip", "System", "Engines", "Labels"]}>
          {machines.map((machine) => (
            <tr key={machine.name}>
              <td class="name short" title={machine.name}>
                {machine.name}
              </td>
              <td class="prose">
                <Status of={machine.state} /> <Doing machine={machine} running={running} />
              </td>
              <td>{machine.chip}</td>
              <td class="name short" title={`${systemText(machine)} (${machine.os_build})`}>
                {systemText(machine)}
              </td>
              <td>
                <Engines of={machine.engines.filter((engine) => engine.available)} />
              </td>
              <td>{machine.labels.join(", ")}</td>
            </tr>
          ))}
        </Table>
      )}
    </Card>
  );
}
