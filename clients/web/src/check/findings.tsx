import type { JSX } from "preact";
import type { Finding, ModelCheck } from "../api/types";
import { count, percent } from "../format";
import { Tag } from "../parts/labels";
import { Card } from "../parts/layout";
import { Notice } from "../parts/notices";
import { Prose } from "../parts/prose";

export function willNotLoad(findings: Finding[] = []): boolean {
  return findings.some(({ kind, severity }) => kind === "load" && severity === "error");
}

export function Findings({ of }: { of: Finding[] }): JSX.Element {
  return (
    <>
      {of.map((finding) => (
        <Notice kind={finding.severity}>
          <strong>{finding.code}</strong>
          {finding.function !== undefined && ` in ${finding.function}`}: {finding.message} {finding.fix}
          {finding.recipes?.map(({ name, code }) => (
            <details>
              <summary>Recipe {name}</summary>
              <pre>{code}</pre>
            </details>
          ))}
        </Notice>
      ))}
    </>
  );
}

export function CheckCard({ check, title }: { check: ModelCheck; title: string }): JSX.Element {
  return (
    <Card title={title} aside={<Tag tone="doubt">{`${check.source} for ${check.chip.toUpperCase()}`}</Tag>}>
      <Findings of={check.findings} />
      {check.findings.length === 0 && check.not_checked.length < 3 && (
        <p>No fault that aneprof knows was found.</p>
      )}
      {check.ane_percent !== undefined && <p>{percent(check.ane_percent)} of the cost is on the ANE.</p>}
      {check.ane_regions !== undefined && <p>It has {count(check.ane_regions, "ANE region")}.</p>}
      {check.not_checked.map(({ what, why }) => (
        <p class="muted">
          Not checked ({what}): <Prose>{why}</Prose>
        </p>
      ))}
    </Card>
  );
}
