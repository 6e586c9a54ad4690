class NotesController < ActionController::Base
  def create
    Note.create!(title: params[:title])
    flash[:notice] = "Saved"
    redirect_to notes_path
  end

  def destroy
    Note.find(params[:id]).update!(archived: true)
    head :ok
  end
end
