/** Sorts the audited files by the tests that judge them. */
import type { Language, Plan, PlanRequest } from '../languages/language.ts';
import type { PlantedFile } from '../mutation/plant.ts';
import type { Project, Subject } from '../project/project.ts';
import { groupBy } from '../support/collections.ts';

type Detection = Pick<Partial<PlanRequest>, 'command' | 'hints'>;

/** Files of one language that the same tests judge. */
export interface FileSet<File extends Subject> {
  language: Language;
  folder: string;
  files: File[];
  plans(): Promise<Plan[]>;
}

export function fileSetsOf<File extends Subject>(
  project: Project,
  files: File[],
  { command: given, hints }: Detection,
): FileSet<File>[] {
  const { root, config } = project;
  const command = given ?? config.testCommand;
  const folderOf = ({ language, source }: File): string =>
    given !== undefined ? project.folder : command !== undefined ? config.folder : language.homeOf(source.path, root);
  return [...groupBy(files, (file) => file.language)].flatMap(([language, own]) =>
    [...groupBy(own, folderOf)].map(([folder, members]) => {
      const paths = members.map(({ source }) => source.path);
      let plans: Promise<Plan[]> | undefined;
      return {
        language,
        folder,
        files: members,
        plans: () => (plans ??= language.plans({ root, folder, command, hints, paths })),
      };
    }),
  );
}

export function fileSetsWithMutants(project: Project, files: PlantedFile[], detection: Detection): FileSet<PlantedFile>[] {
  return fileSetsOf(project, files, detection).filter((set) =>
    set.files.some(({ mutants, hasDeletion }) => mutants.length > 0 || hasDeletion),
  );
}
