import type { ReactNode } from "react";
import { Page, Tabs } from "../ui/page.tsx";

const tabs = {
  People: "/settings",
  Keys: "/settings/keys",
  Limits: "/settings/limits",
  "Retention and erasure": "/settings/data",
};

export function SettingsFrame({ actions, children }: { actions?: ReactNode; children: ReactNode }) {
  return (
    <Page
      title="Settings"
      about="Each change holds from the next request on, and is a row in the trail."
      actions={actions}
    >
      <Tabs label="Settings" tabs={tabs} />
      {children}
    </Page>
  );
}
